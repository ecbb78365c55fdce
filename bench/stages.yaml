# Every corpus stage on real text, for bench/stages.ts.
vars:
  data:
stages:
  crawl-sample:      { use: crawl-sample, files: "${data}/crawl/*.warc.wet.gz" }
  language-filter:   { use: language-filter, from: crawl-sample, model: "${data}/models/lid.176.ftz" }
  dedup:             { use: dedup, from: language-filter }
  dedup-ccnet:       { use: dedup, from: crawl-sample, keep: none, normalize: ccnet }
  compact:           { use: compact, from: dedup }
  sample:            { use: sample, from: dedup, size: 15MB }
  near-dedup:        { use: near-dedup, from: crawl-sample }
  quality-filter:    { use: quality-filter, from: dedup }
  train-tokenizer:   { use: train-tokenizer, from: dedup, pieces: 32000 }
  tokenize:          { use: tokenize, from: dedup, tokenizer: "${data}/models/camembert-tokenizer/tokenizer.json" }
  stats:             { use: stats, from: tokenize }
  pack:              { use: pack, from: tokenize }
  mask:              { use: mask, from: pack }
  shard:             { use: shard, from: mask }
