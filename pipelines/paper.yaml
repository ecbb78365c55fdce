# The whole experiment of "Les modèles de langue contextuels CamemBERT pour le français" (Martin et al., 2020).
# A setting marked (?) is ours, since the paper does not state it. See docs/paper.md.
#   affinage plan paper
#   affinage run paper table3/tuned/wikipedia/sequoia-las --set wikipedia=FILE
required:
  wikipedia: >
    It is the French dump of April 2019, pages-articles. Wikimedia keeps only recent dumps: look for it on
    archive.org, or give a recent one from https://dumps.wikimedia.org/frwiki/.
  ftb: >
    It is a folder with train.bio, dev.bio and test.bio: the named entities of the French Treebank, which is under
    licence. Ask for it at http://ftb.linguist.univ-paris-diderot.fr.
  xnli: >
    It is a folder in which XNLI-1.0.zip and XNLI-MT-1.0.zip are unpacked. Both are at
    https://dl.fbaipublicfiles.com/XNLI/, for non-commercial use.

vars:
  files:                       # your own WET files, with both crawls set to nothing
  oscar-crawl: CC-MAIN-2018-47
  ccnet-crawl: CC-MAIN-2019-09 # (?)
  detector: https://dl.fbaipublicfiles.com/fasttext/supervised-models/lid.176.bin#sha256=7e69ec5451bc261cc7844e49e4792a85d7f09c06789ec800fc4a44aec362764e
  sample: 4GB
  wikipedia-size: all
  pieces: 32000                # (?)
  vocabulary-from: corpus/oscar  # of the one vocabulary that Table 1 counts with (?)
  vocabularies: own            # each model has that of its own corpus, as the published ones do. Or: shared
  packing: { length: 512, fill: lines, validation: 0.001 }  # (?)

  base: base
  large: large
  steps: 100000
  more-steps: 500000
  batch: 8192                  # (?) as are the rates and the rest of the optimiser: see docs/training.md
  precision: fp32              # (?) bf16 is several times faster on a GPU
  runtime: tensorflow          # pytorch is the one for GPUs, and the only one for several
  devices: 1                   # that share each pre-training run, on each node
  nodes: 1                     # of each pre-training run, under Slurm
  compile: false               # of pre-training, with pytorch
  model-seeds: [1]             # for the three corpora of equal size
  log-every: 8360              # an epoch of OSCAR
  checkpoints: [8360, 16720, 25080, 33440, 41800, 50160, 58520, 66880, 75240, 83600, 91960, 100000]
  models:
    - { name: wikipedia,     corpus: wikipedia,    mask: word,    size: "${base}",  steps: "${steps}",      keep: [], seeds: "${model-seeds}" }
    - { name: ccnet-sample,  corpus: ccnet-sample, mask: word,    size: "${base}",  steps: "${steps}",      keep: [], seeds: "${model-seeds}" }
    - { name: oscar-sample,  corpus: oscar-sample, mask: word,    size: "${base}",  steps: "${steps}",      keep: [], seeds: "${model-seeds}" }
    - { name: oscar,         corpus: oscar,        mask: word,    size: "${base}",  steps: "${steps}",      keep: "${checkpoints}", seeds: 1 }
    - { name: ccnet,         corpus: ccnet,        mask: word,    size: "${base}",  steps: "${steps}",      keep: [], seeds: 1 }
    - { name: ccnet-subword, corpus: ccnet,        mask: subword, size: "${base}",  steps: "${steps}",      keep: [], seeds: 1 }
    - { name: ccnet-large,   corpus: ccnet,        mask: word,    size: "${large}", steps: "${steps}",      keep: [], seeds: 1 }
    - { name: ccnet-long,    corpus: ccnet,        mask: word,    size: "${base}",  steps: "${more-steps}", keep: [], seeds: 1 }
    - { name: untrained,     corpus: oscar,        mask: word,    size: "${base}",  steps: 0,               keep: [], seeds: 1 }  # our control

  baselines: []                # models on the hub. The paper's is mBERT: google-bert/bert-base-multilingual-cased
  treebanks: [gsd, sequoia, spoken, partut]
  seeds: [1, 2, 3, 4]
  nli-seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  tagging:   { epochs: 30, rate: [1e-5, 3e-5, 5e-5], batch: [16, 32], head-rate: same, schedule: constant, seeds: "${seeds}" }  # the grid (?)
  parsing:   ${tagging}
  entities:  ${tagging}
  inference: { epochs: 10, rate: 1e-5, batch: 32, head-rate: same, schedule: linear, seeds: "${nli-seeds}" }
  head: { hidden: null, layers: null, epochs: null, rate: null, batch: null, dropout: null, seeds: "${seeds}" }  # null: as in the original tools

  # Each metric, the fine-tuning that gives it, the frozen head that gives it, and its datasets.
  upos:     { name: upos,     task: upos,  how: "${tagging}",   head: parse, data: "${treebanks}" }
  las:      { name: las,      task: parse, how: "${parsing}",   head: parse, data: "${treebanks}" }
  f1:       { name: f1,       task: ner,   how: "${entities}",  head: ner,   data: ner }
  accuracy: { name: accuracy, task: nli,   how: "${inference}",              data: nli }
  metrics: ["${upos}", "${las}", "${f1}", "${accuracy}"]
  frozen-metrics: ["${upos}", "${las}", "${f1}"]

  table3: [wikipedia, ccnet-sample, oscar-sample, oscar]
  table4: [ccnet, ccnet-subword, ccnet-large, oscar, ccnet-long]
  data-claims:
    - { of: ccnet-sample, over: wikipedia, name: ccnet-vs-wikipedia }
    - { of: oscar-sample, over: wikipedia, name: oscar-vs-wikipedia }
    - { of: oscar, over: oscar-sample, name: all-vs-sample }
  design-claims:
    - { of: ccnet, over: ccnet-subword, name: word-vs-subword }
    - { of: ccnet-large, over: ccnet, name: large-vs-base }
    - { of: ccnet, over: oscar, name: ccnet-vs-oscar }
    - { of: ccnet-long, over: ccnet, name: long-vs-short }
    - { of: oscar, over: untrained, name: trained-vs-untrained }
  claims: ["${data-claims}", "${design-claims}"]

include:
  oscar: { pipeline: oscar, vars: { crawl: "${oscar-crawl}", count: all, files: "${files}", detector: "${detector}" } }
  ccnet:
    pipeline: ccnet
    vars: { crawl: "${ccnet-crawl}", count: all, files: "${files}", detector: "${detector}", buckets: [head, middle] }  # buckets (?)
    replace: { articles: { use: sample, from: wikipedia/corpus, size: all } }
  .: parts/treebanks.yaml

stages:
  wikipedia/corpus: { use: wikipedia, files: "${wikipedia}", templates: drop }
  data/ner:
    use: dataset
    format: bio
    train: ${ftb}/train.bio
    dev: ${ftb}/dev.bio
    test: ${ftb}/test.bio
    expected-words: 350930
  data/nli:
    use: dataset
    format: nli
    language: fr
    train: ${xnli}/XNLI-MT-1.0/multinli/multinli.train.fr.tsv
    dev: ${xnli}/XNLI-1.0/xnli.dev.tsv
    test: ${xnli}/XNLI-1.0/xnli.test.tsv
    expected-words: 12000000  # some 400,000 pairs, at 30 words each

  # The paper takes each source as it is. Replace this stage to remove the evaluation sets.
  text: { use: sample, matrix: { source: [wikipedia, ccnet, oscar] }, from: "${source}/corpus", size: all }
  corpus:
    use: sample
    from: text/${part.of}
    size: ${part.size}
    matrix:
      part:
        - { name: wikipedia, of: wikipedia, size: "${wikipedia-size}" }
        - { name: ccnet, of: ccnet, size: all }
        - { name: oscar, of: oscar, size: all }
        - { name: ccnet-sample, of: ccnet, size: "${sample}" }
        - { name: oscar-sample, of: oscar, size: "${sample}" }
  vocab:  { use: train-tokenizer, from: "${vocabulary-from}", pieces: "${pieces}" }
  vocabulary/own:
    { use: train-tokenizer, matrix: &corpora { corpus: &names [wikipedia, ccnet, oscar, ccnet-sample, oscar-sample] },
      from: "corpus/${corpus}", pieces: "${pieces}" }
  vocabulary/shared: { use: train-tokenizer, matrix: *corpora, from: "${vocabulary-from}", pieces: "${pieces}" }
  counted: { use: tokenize, matrix: *corpora, from: "corpus/${corpus}", tokenizer: vocab }
  tokens: { use: tokenize, matrix: *corpora, from: "corpus/${corpus}", tokenizer: "vocabulary/${vocabularies}/${corpus}" }
  packed: { use: pack, matrix: *corpora, from: "tokens/${corpus}", length: "${packing.length}", fill: "${packing.fill}", validation: "${packing.validation}" }
  masked: { use: mask, matrix: &masks { corpus: *names, unit: [word, subword] }, from: "packed/${corpus}", unit: "${unit}" }
  shards: { use: shard, matrix: *masks, from: "masked/${corpus}/${unit}" }
  model:
    { use: train, matrix: { model: "${models}", seed: "${model.seeds}" }, from: "shards/${model.corpus}/${model.mask}",
      size: "${model.size}", steps: "${model.steps}", keep: "${model.keep}", batch: "${batch}", log-every: "${log-every}",
      precision: "${precision}", seed: "${seed}", runtime: "${runtime}", devices: "${devices}", compile: "${compile}",
      resources: { nodes: "${nodes}" } }

  tuned:
    { use: fine-tune, matrix: { model: "${models}", seed: "${model.seeds}", metric: "${metrics}", data: "${metric.data}" },
      model: "model/${model.name}/${seed}", from: "data/${data}", task: "${metric.task}", seed: "${metric.how.seeds}",
      epochs: "${metric.how.epochs}", learning-rate: "${metric.how.rate}", head-learning-rate: "${metric.how.head-rate}",
      batch: "${metric.how.batch}", schedule: "${metric.how.schedule}", precision: "${precision}", runtime: "${runtime}", keep-model: false }
  early:
    { use: fine-tune, matrix: { step: "${checkpoints}", metric: "${metrics}", data: "${metric.data}" },
      model: "model/oscar/1@${step}", from: "data/${data}", task: "${metric.task}", seed: "${metric.how.seeds}",
      epochs: "${metric.how.epochs}", learning-rate: "${metric.how.rate}", head-learning-rate: "${metric.how.head-rate}",
      batch: "${metric.how.batch}", schedule: "${metric.how.schedule}", precision: "${precision}", runtime: "${runtime}", keep-model: false }
  vectors:
    { use: embed, matrix: { model: "${models}", seed: "${model.seeds}", data: ["${treebanks}", ner] },
      model: "model/${model.name}/${seed}", from: "data/${data}", precision: "${precision}", runtime: "${runtime}" }
  frozen/${model.name}/${seed}/${metric.head}/${data}:
    { use: train-head, matrix: { model: "${models}", seed: "${model.seeds}", metric: ["${las}", "${f1}"], data: "${metric.data}" },
      from: "vectors/${model.name}/${seed}/${data}", task: "${metric.head}", seed: "${head.seeds}", hidden: "${head.hidden}",
      layers: "${head.layers}", epochs: "${head.epochs}", learning-rate: "${head.rate}", batch: "${head.batch}", dropout: "${head.dropout}",
      runtime: "${runtime}", keep-model: false }

  # Each cell is a stage, named table/row/column. A * pools the pre-training seeds, or averages the treebanks.
  table1: { use: stats, matrix: *corpora, from: "counted/${corpus}" }
  table2: { use: stats, matrix: { data: ["${treebanks}", ner] }, from: "data/${data}" }
  table3/tuned/${model}/${data}-${metric.name}:
    { use: score, matrix: { model: "${table3}", metric: "${metrics}", data: "${metric.data}" }, metric: "${metric.name}",
      from: "tuned/${model}/*/${metric.name}/${data}" }
  table3/tuned/${model}/average-${metric.name}:
    { use: score, matrix: &averages { model: "${table3}", metric: ["${upos}", "${las}"] }, metric: "${metric.name}", average: true,
      from: "tuned/${model}/*/${metric.name}/*" }
  table3/frozen/${model}/${data}-${metric.name}:
    { use: score, matrix: { model: "${table3}", metric: "${frozen-metrics}", data: "${metric.data}" }, metric: "${metric.name}",
      from: "frozen/${model}/*/${metric.head}/${data}" }
  table3/frozen/${model}/average-${metric.name}:
    { use: score, matrix: *averages, metric: "${metric.name}", average: true, from: "frozen/${model}/*/${metric.head}/*" }
  table4:
    { use: score, matrix: { model: "${table4}", metric: "${metrics}" }, metric: "${metric.name}", average: true,
      from: "tuned/${model}/*/${metric.name}/*" }
  curve:
    { use: score, matrix: { step: "${checkpoints}", metric: "${metrics}" }, metric: "${metric.name}", average: true,
      from: "early/${step}/${metric.name}/*" }

  # Ours: each of the paper's claims as a paired difference.
  claims/tuned:
    { use: score, matrix: { claim: "${claims}", metric: "${metrics}" }, metric: "${metric.name}", average: true,
      from: "tuned/${claim.of}/*/${metric.name}/*", against: "tuned/${claim.over}/*/${metric.name}/*" }
  claims/tuned/${claim.name}/spoken-las:
    { use: score, matrix: { claim: "${data-claims}" }, metric: las, from: "tuned/${claim.of}/*/las/spoken", against: "tuned/${claim.over}/*/las/spoken" }
  claims/frozen:
    { use: score, matrix: { claim: "${data-claims}", metric: "${frozen-metrics}" }, metric: "${metric.name}", average: true,
      from: "frozen/${claim.of}/*/${metric.head}/*", against: "frozen/${claim.over}/*/${metric.head}/*" }
  claims/frozen/${claim.name}/spoken-las:
    { use: score, matrix: { claim: "${data-claims}" }, metric: las, from: "frozen/${claim.of}/*/parse/spoken", against: "frozen/${claim.over}/*/parse/spoken" }

  # Published models, tuned in the same way.
  baseline/model: { use: pretrained, matrix: { hub: "${baselines}" }, hub: "${hub}" }
  baseline/tuned:
    { use: fine-tune, matrix: { hub: "${baselines}", metric: "${metrics}", data: "${metric.data}" },
      model: "baseline/model/${hub}", from: "data/${data}", task: "${metric.task}", seed: "${metric.how.seeds}",
      epochs: "${metric.how.epochs}", learning-rate: "${metric.how.rate}", head-learning-rate: "${metric.how.head-rate}",
      batch: "${metric.how.batch}", schedule: "${metric.how.schedule}", precision: "${precision}", runtime: "${runtime}", keep-model: false }
  baseline/scores/${hub}/${data}-${metric.name}:
    { use: score, matrix: { hub: "${baselines}", metric: "${metrics}", data: "${metric.data}" }, metric: "${metric.name}",
      from: "baseline/tuned/${hub}/${metric.name}/${data}" }

targets: [table1, table2, table3, table4, curve, claims]
