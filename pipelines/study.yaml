# The paper's graph with small values, for two cores. See docs/paper.md for its time and results.
#   make all PIPELINE=study DATA=dir
required:
  data: It is a folder with a crawl, Wikipedia articles and the datasets, laid out as docs/paper.md says.

vars:
  precision: fp32              # bf16 is faster on a processor that has it
  seeds: [1]                   # of fine-tuning

include:
  .:
    pipeline: paper
    vars:
      files: ${data}/crawl/*.warc.wet.gz
      oscar-crawl:
      ccnet-crawl:
      detector: ${data}/models/lid.176.ftz
      sample: 5MB
      wikipedia-size: 5MB
      pieces: 8000
      vocabularies: shared
      vocabulary-from: [corpus/wikipedia, corpus/ccnet-sample, corpus/oscar-sample]
      packing: { length: 64, fill: words, validation: 0.04 }

      base: tiny
      large: small
      steps: 2000
      more-steps: 6000
      batch: 32
      precision: ${precision}
      model-seeds: [1, 2]
      log-every: 250
      checkpoints: [500, 1000, 2000]

      # With no rate, each model gets the default for its width. Less training leaves entities and inference at their baselines.
      treebanks: [sequoia, spoken, partut]
      tagging:   { epochs: 3, rate: null, batch: 16, head-rate: null, schedule: linear, seeds: "${seeds}" }
      parsing:   { epochs: 4, rate: null, batch: 16, head-rate: 2e-3, schedule: linear, seeds: "${seeds}" }
      entities:  { epochs: 6, rate: null, batch: 16, head-rate: null, schedule: linear, seeds: "${seeds}" }
      inference: { epochs: 3, rate: null, batch: 32, head-rate: same, schedule: linear, seeds: [1] }
      head: { hidden: 64, layers: 1, epochs: 3, rate: 4e-3, batch: 16, dropout: 0.3, seeds: [1] }

    replace:
      wikipedia/corpus: { use: read, files: "${data}/wiki/wikipedia-fr-*.jsonl.gz" }
      text:
        use: decontaminate
        matrix: { source: [wikipedia, ccnet, oscar] }
        from: ${source}/corpus
        against: data/*
        keep-rejected: true
      data:
        use: dataset
        matrix: { treebank: [{ name: sequoia, words: 68615 }, { name: spoken, words: 34972 }, { name: partut, words: 27658 }] }
        train: ${data}/ud/${treebank.name}/*train.conllu
        dev: ${data}/ud/${treebank.name}/*dev.conllu
        test: ${data}/ud/${treebank.name}/*test.conllu
        expected-words: ${treebank.words}
      data/ner:
        use: dataset
        format: spans
        files: ${data}/ner/winer-fr/winer.jsonl.gz
        split: { train: 2016, dev: 2017, test: 2018 }
        limit: 2000
        expected-words: 350930  # at most: the size of the paper's dataset
      data/nli:
        use: dataset
        format: nli
        train: ${data}/nli/xnli-fr/train.jsonl
        dev: ${data}/nli/xnli-fr/dev.tsv
        test: ${data}/nli/xnli-fr/test.jsonl
        expected-words: 12000000  # at most: the size of the paper's dataset

# What the pre-training seed alone does: the second against the first.
stages:
  luck/tuned:
    { use: score, matrix: { model: &twice [wikipedia, ccnet-sample, oscar-sample], metric: [upos, las, f1, accuracy] },
      metric: "${metric}", average: true, fixed: runs, from: "tuned/${model}/2/${metric}/*", against: "tuned/${model}/1/${metric}/*" }
  luck/frozen:
    { use: score, matrix: { model: *twice, metric: [{ name: upos, head: parse }, { name: las, head: parse }, { name: f1, head: ner }] },
      metric: "${metric.name}", average: true, fixed: runs, from: "frozen/${model}/2/${metric.head}/*", against: "frozen/${model}/1/${metric.head}/*" }

targets: [table1, table2, table3, table4, curve, claims, luck]
