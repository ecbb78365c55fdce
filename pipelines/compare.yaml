# Which corpus is better? Trains several tiny models on each, and compares their losses. See docs/evaluation.md.
#   affinage run compare --report --set folder=DIR --set 'corpora=[web, wiki.jsonl]' --set evaluation=news.txt
required:
  corpora: It is a list of two or more, and the others are compared with the first. They are stages, or paths in "folder".
  evaluation: It is the text to measure the models on, or a list of such sets. They are stages, or paths in "folder".

vars:
  folder: []                   # where the corpora and the evaluation sets lie, unless they are stages of your own
  steps: 800                   # the budget of each model, in updates of 32 sequences of 64 tokens
  seeds: [1, 2, 3, 4]
  upos: []                     # the dataset stages to fine-tune on too, for each task
  parse: []
  ner: []
  nli: []
  classify: []
  epochs: 5
  margin:                      # a difference of loss that does not matter: 0.01
  fixed:                       # models, if the question is about these very models and not about other seeds
  vocabulary-from: ${corpora}  # name them, and one more corpus leaves the vocabulary as it is
  pieces: 8000
  text: ${steps}00kB           # drawn from each corpus: 100 kB a step is ten times what a model reads
  architecture: modernbert
  size: tiny
  length: 64
  batch: 32
  mask-rate: 0.3
  runtime: tensorflow
  precision: fp32

stages:
  ${path}: { use: read, matrix: { in: "${folder}", path: ["${corpora}", "${evaluation}"] }, files: "${in}/${path}", columns: [] }

  drawn:   { use: sample, matrix: &corpora { corpus: "${corpora}" }, from: "${corpus}", size: "${text}", allow-less: true }
  unseen:
    { use: decontaminate, matrix: *corpora, from: "drawn/${corpus}", keep-rejected: true, short-lines: true,
      against: ["${evaluation}", "${upos}", "${parse}", "${ner}", "${nli}", "${classify}"], splits: [train, dev, test] }
  for-pieces: { use: sample, matrix: { corpus: "${vocabulary-from}" }, from: "unseen/${corpus}", size: 4MB, allow-less: true }
  pieces:  { use: train-tokenizer, from: for-pieces, pieces: "${pieces}", allow-fewer: true }
  tokens:  { use: tokenize, matrix: *corpora, from: "unseen/${corpus}", tokenizer: pieces }
  packed:  { use: pack, matrix: *corpora, from: "tokens/${corpus}", length: "${length}", fill: words }
  masked:  { use: mask, matrix: *corpora, from: "packed/${corpus}", unit: subword, rate: "${mask-rate}" }
  shards:  { use: shard, matrix: *corpora, from: "masked/${corpus}" }
  model:
    { use: train, matrix: { corpus: "${corpora}", seed: "${seeds}" }, from: "shards/${corpus}", seed: "${seed}",
      architecture: "${architecture}", size: "${size}", steps: "${steps}", batch: "${batch}", validation-sequences: 256,
      runtime: "${runtime}", precision: "${precision}" }

  loss:
    { use: masked-loss, matrix: { corpus: "${corpora}", seed: "${seeds}", set: "${evaluation}" },
      from: "${set}", model: "model/${corpus}/${seed}", runtime: "${runtime}", precision: "${precision}" }
  tuned:
    { use: fine-tune, from: "${data}", model: "model/${corpus}/${seed}", task: "${task.name}", epochs: "${epochs}",
      schedule: linear, seed: "${seed}", runtime: "${runtime}", precision: "${precision}", keep-model: false,
      matrix: { corpus: "${corpora}", seed: "${seeds}",
        task: [{ name: upos, data: "${upos}" }, { name: parse, data: "${parse}" }, { name: ner, data: "${ner}" },
          { name: nli, data: "${nli}" }, { name: classify, data: "${classify}" }],
        data: "${task.data}" } }
  verdicts: { use: comparison, from: [loss, tuned], corpora: "${corpora}", margin: "${margin}", fixed: "${fixed}" }
