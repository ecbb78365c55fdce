# The paper's two main claims, with tiny models, in about two hours of two cores. See docs/paper.md.
#   make all PIPELINE=study DATA=dir
required:
  data: It is a folder with a crawl, Wikipedia articles and the evaluation sets, laid out as docs/paper.md says.

vars:
  precision: fp32              # bf16 is faster on a processor that has it
  seeds: [1]                   # of fine-tuning
  model-seeds: [1, 2, 3, 4]
  corpora: [sample, wikipedia, whole]
  size: 4MB                    # of the sample, and of Wikipedia
  steps: 4000                  # one pass over the whole crawl

include:
  oscar:
    pipeline: oscar
    vars: { files: "${data}/crawl/*.warc.wet.gz", detector: "${data}/models/lid.176.ftz" }
  .:
    pipeline: compare
    vars:
      corpora: ${corpora}
      evaluation: [speech, news, encyclopedia]
      vocabulary-from: [sample, wikipedia]  # so that both kinds of text have an equal say
      steps: ${steps}
      seeds: ${model-seeds}
      precision: ${precision}
    replace:
      tuned:
        { use: fine-tune, matrix: { corpus: "${corpora}", model: "${model-seeds}", task: [parsing] }, from: speech,
          model: "model/${corpus}/${model}", task: parse, epochs: 15, schedule: linear, seed: "${seeds}",
          precision: "${precision}", keep-model: false }

stages:
  articles:  { use: read, files: "${data}/wiki/wikipedia-fr-2*.jsonl.gz", columns: [] }
  wikipedia: { use: sample, from: articles, size: "${size}" }
  sample:    { use: sample, from: oscar/corpus, size: "${size}" }
  whole:     { use: sample, from: oscar/corpus, size: all }

  speech:
    { use: dataset, train: "${data}/ud/spoken/*train.conllu", dev: "${data}/ud/spoken/*dev.conllu", test: "${data}/ud/spoken/*test.conllu" }
  wikinews:     { use: read, files: "${data}/ner/winer-fr/winer.jsonl.gz", columns: [] }
  news:         { use: sample, from: wikinews, size: 600kB }
  encyclopedia: { use: read, files: "${data}/wiki/wikipedia-fr-piaf.jsonl.gz", columns: [] }

  # What seeds alone do: two models of a corpus against its other two, in each of the three ways to pair them.
  luck:
    use: score
    from: ["${set.by}/${corpus}/1/${set.name}", "${set.by}/${corpus}/${pair.with}/${set.name}"]
    against: ["${set.by}/${corpus}/${pair.third}/${set.name}", "${set.by}/${corpus}/${pair.fourth}/${set.name}"]
    metric: ${set.metric}
    matrix:
      corpus: ${corpora}
      pair:
        - { name: 12-34, with: 2, third: 3, fourth: 4 }
        - { name: 13-24, with: 3, third: 2, fourth: 4 }
        - { name: 14-23, with: 4, third: 2, fourth: 3 }
      set:
        - { name: speech, by: loss, metric: loss }
        - { name: news, by: loss, metric: loss }
        - { name: encyclopedia, by: loss, metric: loss }
        - { name: parsing, by: tuned, metric: las }

targets: [luck, verdicts]
