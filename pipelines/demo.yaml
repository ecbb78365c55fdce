# From a small crawl to a part-of-speech score, in a few minutes on two cores.
# `make all` first builds the crawl. Its treebank is small and model-labelled, so the score shows only that all works.
vars:
  files: ../artifacts/demo/crawl/*.warc.wet.gz
  detector:                    # a fastText model, or nothing for the built-in detector
  treebank: ../demo/treebank
  steps: 1000

stages:
  crawl:   { use: crawl-sample, files: "${files}" }
  french:  { use: language-filter, from: crawl, language: fr, level: line, min-chars: 100, threshold: 0.8, model: "${detector}", keep-rejected: true }
  unique:  { use: dedup, from: french, unit: line, keep: first, keep-rejected: true }
  vocab:   { use: train-tokenizer, from: unique, pieces: 8000 }
  tokens:  { use: tokenize, from: unique, tokenizer: vocab }
  table1:  { use: stats, from: tokens }

  packed:  { use: pack, from: tokens, length: 64, fill: words, validation: 0.03 }
  masked:  { use: mask, from: packed, unit: word, seed: 1 }
  shards:  { use: shard, from: masked }
  model:   { use: train, from: shards, size: tiny, steps: "${steps}", batch: 32, seed: 1 }

  treebank:
    use: dataset
    format: conllu
    train: ${treebank}/*train.conllu
    dev: ${treebank}/*dev.conllu
    test: ${treebank}/*test.conllu
  vectors: { use: embed, from: treebank, model: model }
  tagger:  { use: fine-tune, from: treebank, model: model, task: upos, epochs: 10 }
  result:  { use: score, from: tagger }
