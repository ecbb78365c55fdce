# Every task, fine-tuned and frozen, for the small model of pretraining.yaml with and without its pre-training.
# affinage run bench/tasks.yaml --set data=DIR
vars:
  data:
  precision: fp32
  models: [small, small-untrained]
include:
  .: { pipeline: pretraining.yaml, vars: { data: "${data}", precision: "${precision}" } }
stages:
  spoken: { use: dataset, train: "${data}/ud/spoken/*train.conllu", dev: "${data}/ud/spoken/*dev.conllu" }
  winer:  { use: dataset, format: spans, files: "${data}/ner/winer-fr/winer.jsonl.gz", split: { train: 2016, dev: 2017 }, limit: 1000 }
  xnli:   { use: dataset, format: nli, train: "${data}/nli/xnli-fr/train.jsonl", dev: "${data}/nli/xnli-fr/dev.tsv", limit: 1500 }

  tuned:
    use: fine-tune
    matrix:
      job:
        - { name: parse, data: spoken, epochs: 6, rate: 1e-3 }
        - { name: ner, data: winer, epochs: 3, rate: 5e-4 }
        - { name: nli, data: xnli, epochs: 1, rate: 2e-4 }
      model: ${models}
    from: ${job.data}
    model: ${model}
    task: ${job.name}
    epochs: ${job.epochs}
    learning-rate: ${job.rate}
    schedule: linear
    precision: ${precision}
    keep-model: false

  vectors: { use: embed, matrix: { set: [spoken, winer], model: "${models}" }, from: "${set}", model: "${model}" }
  frozen:
    use: train-head
    matrix:
      job: [{ name: parse, data: spoken, epochs: 10 }, { name: ner, data: winer, epochs: 5 }]
      model: ${models}
    from: vectors/${job.data}/${model}
    task: ${job.name}
    epochs: ${job.epochs}
    hidden: 96
    layers: 1
    batch: 16
    dropout: 0.3
    learning-rate: 4e-3

  scores:
    use: score
    matrix: { run: [tuned/parse, tuned/ner, tuned/nli, frozen/parse, frozen/ner] }
    from: ${run}/small
    against: ${run}/small-untrained
targets: [scores]
