# A published BASE model on ParTUT, fine-tuned and frozen, in few epochs.
# affinage run bench/published.yaml --set data=DIR
vars:
  data:
  precision: fp32
  runtime: tensorflow
  hub: FacebookAI/xlm-roberta-base
stages:
  model:  { use: pretrained, hub: "${hub}" }
  partut: { use: dataset, train: "${data}/ud/partut/*train.conllu", dev: "${data}/ud/partut/*dev.conllu" }

  parser:  { use: fine-tune, from: partut, model: model, task: parse, epochs: 6, batch: 8, learning-rate: 4e-5, head-learning-rate: 1e-3, schedule: linear, precision: "${precision}", runtime: "${runtime}", keep-model: false }
  tagger:  { use: fine-tune, from: partut, model: model, task: upos, epochs: 3, batch: 8, learning-rate: 5e-5, schedule: linear, precision: "${precision}", runtime: "${runtime}", keep-model: false }
  vectors: { use: embed, from: partut, model: model, runtime: "${runtime}" }
  frozen:  { use: train-head, from: vectors, task: parse, hidden: 200, layers: 1, epochs: 10, batch: 16, learning-rate: 3e-3, dropout: 0.33, runtime: "${runtime}" }

  scores: { use: score, matrix: { of: [parser, tagger, frozen] }, from: "${of}" }
