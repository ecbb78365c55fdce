# Does pre-training help? Two model sizes, each with and without it, fine-tuned alike on Sequoia's tags.
# affinage run bench/pretraining.yaml --set data=DIR
vars:
  data:
  precision: fp32
stages:
  crawl:           { use: crawl-sample, files: "${data}/crawl/*.warc.wet.gz" }
  french:          { use: language-filter, from: crawl, language: fr, model: "${data}/models/lid.176.ftz" }
  unique:          { use: dedup, from: french }
  vocab:           { use: train-tokenizer, from: unique, pieces: 8000 }
  tokens:          { use: tokenize, from: unique, tokenizer: vocab }
  packed:          { use: pack, from: tokens, length: 64, fill: words }
  masked:          { use: mask, from: packed, unit: subword }
  shards:          { use: shard, from: masked }

  tiny:            { use: train, from: shards, size: tiny, steps: 2000, precision: "${precision}" }
  tiny-untrained:  { use: train, from: shards, size: tiny, steps: 0 }
  small:           { use: train, from: shards, size: small, steps: 2400, precision: "${precision}" }
  small-untrained: { use: train, from: shards, size: small, steps: 0 }

  sequoia: { use: dataset, train: "${data}/ud/sequoia/*train.conllu", dev: "${data}/ud/sequoia/*dev.conllu" }
  tagger:
    use: fine-tune
    matrix: { model: [tiny, tiny-untrained, small, small-untrained] }
    from: sequoia
    model: ${model}
    task: upos
    epochs: 6
    learning-rate: [5e-4, 1e-3]
    schedule: linear
    precision: ${precision}
    seed: [1, 2, 3]
    keep-model: false
  helps: { use: score, matrix: { size: [tiny, small] }, from: "tagger/${size}", against: "tagger/${size}-untrained" }
