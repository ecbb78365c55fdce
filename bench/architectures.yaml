# How soon do tiny RoBERTa and tiny ModernBERT learn? bench/architectures.ts runs this, and prints the table.
vars:
  data:
  models:
    - { name: roberta-0,       architecture: roberta,    masks: 0.15, steps: 0 }
    - { name: roberta-2000,    architecture: roberta,    masks: 0.15, steps: 2000 }
    - { name: roberta-6000,    architecture: roberta,    masks: 0.15, steps: 6000 }
    - { name: modernbert-0,    architecture: modernbert, masks: 0.3,  steps: 0 }
    - { name: modernbert-600,  architecture: modernbert, masks: 0.3,  steps: 600 }
    - { name: modernbert-1700, architecture: modernbert, masks: 0.3,  steps: 1700 }
stages:
  crawl:  { use: crawl-sample, files: "${data}/crawl/*.warc.wet.gz" }
  french: { use: language-filter, from: crawl, language: fr, model: "${data}/models/lid.176.ftz" }
  unique: { use: dedup, from: french }
  vocab:  { use: train-tokenizer, from: unique, pieces: 8000 }
  tokens: { use: tokenize, from: unique, tokenizer: vocab }
  packed: { use: pack, from: tokens, length: 64, fill: words }
  masked: { use: mask, matrix: &rates { rate: [0.15, 0.3] }, from: packed, unit: subword, rate: "${rate}" }
  shards: { use: shard, matrix: *rates, from: "masked/${rate}" }
  model:
    { use: train, matrix: &models { model: "${models}" }, from: "shards/${model.masks}",
      architecture: "${model.architecture}", size: tiny, steps: "${model.steps}" }

  sequoia: { use: dataset, train: "${data}/ud/sequoia/*train.conllu", dev: "${data}/ud/sequoia/*dev.conllu" }
  tagger:  { use: fine-tune, matrix: *models, from: sequoia, model: "model/${model.name}", task: upos, epochs: 6, schedule: linear, keep-model: false }
  tags:    { use: score, matrix: *models, from: "tagger/${model.name}" }
