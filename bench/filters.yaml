# What do dedup and quality-filter each do for a tiny model? It is the example of docs/evaluation.md.
# affinage run bench/filters.yaml --set data=DIR --processes 2 --report
vars:
  data:
include:
  which: { pipeline: compare, vars: { corpora: [french, unique, sound], evaluation: [written, spoken] } }
stages:
  crawl:   { use: crawl-sample, files: "${data}/crawl/*.warc.wet.gz" }
  french:  { use: language-filter, from: crawl, language: fr, model: "${data}/models/lid.176.ftz" }
  unique:  { use: dedup, from: french }
  sound:   { use: quality-filter, from: french }
  written: { use: dataset, train: "${data}/ud/sequoia/*train.conllu", dev: "${data}/ud/sequoia/*dev.conllu" }
  spoken:  { use: dataset, train: "${data}/ud/spoken/*train.conllu", dev: "${data}/ud/spoken/*dev.conllu" }
