# Comparisons whose answer is known: a corpus against damaged copies of itself, and against itself with other seeds.
# affinage run bench/controls.yaml --set data=DIR --processes 2
vars:
  data:
include:
  .:
    pipeline: compare
    vars: { corpora: [whole, damaged/accents, damaged/order], evaluation: held-out, steps: 600, seeds: [1, 2, 3, 4, 5, 6] }
stages:
  crawl:   { use: crawl-sample, files: "${data}/crawl/*.warc.wet.gz" }
  french:  { use: language-filter, from: crawl, language: fr, model: "${data}/models/lid.176.ftz" }
  unique:  { use: dedup, from: french }
  parts:   { use: split, from: unique, shares: { rest: 0.97, held-out: 0.03 } }
  whole:   { use: sample, from: parts@rest, size: all }
  held-out: { use: sample, from: parts@held-out, size: all }
  damaged: { use: ./controls/damage.ts, matrix: { how: [accents, order] }, from: whole, how: "${how}" }

  control:
    use: score
    matrix: { other: [{ name: accents, of: damaged/accents }, { name: order, of: damaged/order }] }
    from: [loss/whole/1/held-out, loss/whole/2/held-out, loss/whole/3/held-out]
    against: ["loss/${other.of}/1/held-out", "loss/${other.of}/2/held-out", "loss/${other.of}/3/held-out"]
  control/seeds:
    use: score
    from: [loss/whole/1/held-out, loss/whole/2/held-out, loss/whole/3/held-out]
    against: [loss/whole/4/held-out, loss/whole/5/held-out, loss/whole/6/held-out]
targets: [control]
