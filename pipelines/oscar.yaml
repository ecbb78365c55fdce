# OSCAR, as released in 2019: the long lines that fastText is sure of, each kept once. See docs/recipes.md.
#   affinage run oscar --set crawl=CC-MAIN-2018-47 --set count=100
#   affinage run oscar --set 'files=crawl/*.warc.wet.gz' --set language=de --set size=4GB
vars:
  language: fr
  files:                       # your own WET files, or else:
  crawl:                       # a crawl to draw from. OSCAR's was CC-MAIN-2018-47
  count: 10                    # how many of its files, or all
  base-url:                    # a mirror of Common Crawl
  size: all
  seed: 1
  detector: https://dl.fbaipublicfiles.com/fasttext/supervised-models/lid.176.bin#sha256=7e69ec5451bc261cc7844e49e4792a85d7f09c06789ec800fc4a44aec362764e
  tokenizer: vocab             # what Table 1 counts with: a tokenizer's file, or one trained on this corpus

stages:
  crawl:    { use: crawl-sample, files: "${files}", crawl: "${crawl}", count: "${count}", seed: "${seed}", base-url: "${base-url}" }
  filtered: { use: language-filter, from: crawl, language: "${language}", level: line, min-chars: 100, threshold: 0.8, model: "${detector}" }
  full:     { use: compact, from: filtered }
  unique:   { use: dedup, from: full, unit: line, keep: first }
  corpus:   { use: sample, from: unique, size: "${size}", seed: "${seed}" }

  vocab:    { use: train-tokenizer, from: corpus, pieces: 32000, allow-fewer: true }
  tokens:   { use: tokenize, from: corpus, tokenizer: "${tokenizer}" }
  table1:   { use: stats, from: tokens }

targets: [table1]
