# From WET files to training shards, for bench/scale.ts.
vars:
  files:
  detector:
stages:
  crawl:  { use: crawl-sample, files: "${files}" }
  french: { use: language-filter, from: crawl, model: "${detector}" }
  full:   { use: compact, from: french }
  unique: { use: dedup, from: full }
  vocab:  { use: train-tokenizer, from: unique, pieces: 32000 }
  tokens: { use: tokenize, from: unique, tokenizer: vocab }
  table1: { use: stats, from: tokens }
  packed: { use: pack, from: tokens }
  masked: { use: mask, from: packed }
  shards: { use: shard, from: masked }
