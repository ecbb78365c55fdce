# CCNet: pages without their shared lines, in one language, ranked by how much they read like Wikipedia.
# See docs/recipes.md.
#   affinage run ccnet --set crawl=CC-MAIN-2019-09 --set count=100
vars:
  language: fr
  files:                       # your own WET files, or else:
  crawl:                       # a crawl to draw from
  count: 10                    # how many of its files, or all
  base-url:                    # a mirror of Common Crawl
  size: all
  seed: 1
  buckets: [head, middle]
  detector: https://dl.fbaipublicfiles.com/fasttext/supervised-models/lid.176.bin#sha256=7e69ec5451bc261cc7844e49e4792a85d7f09c06789ec800fc4a44aec362764e
  tokenizer: vocab             # what Table 1 counts with: a tokenizer's file, or one trained on this corpus
  # The text that the n-gram model learns from, and its reader: `wikipedia` for an export or a dump, `read` for other files.
  reference: https://dumps.wikimedia.org/other/mediawiki_content_current/${language}wiki/${date}/
  reference-reader: wikipedia
  date: latest                 # of that export, or a month such as 2026-12
  reference-size: 100MB        # each worker holds the model, which grows with this

stages:
  articles:  { use: "${reference-reader}", files: "${reference}" }
  reference: { use: sample, from: articles, size: "${reference-size}", allow-less: true }
  pieces:    { use: train-tokenizer, from: reference, pieces: 65536, allow-fewer: true, normalize: ccnet }
  ngrams:    { use: train-ngram, from: reference, tokenizer: pieces, order: 5 }

  crawl:     { use: crawl-sample, files: "${files}", crawl: "${crawl}", count: "${count}", seed: "${seed}", base-url: "${base-url}" }
  unshared:  { use: dedup, from: crawl, unit: line, keep: none, normalize: ccnet }
  filtered:  { use: language-filter, from: unshared, language: "${language}", level: document, threshold: 0.5, min-chars: 300, model: "${detector}" }
  full:      { use: compact, from: filtered }
  ranked:    { use: perplexity-filter, from: full, model: ngrams, percentiles: [30, 60], keep: "${buckets}" }
  corpus:    { use: sample, from: ranked, size: "${size}", seed: "${seed}" }

  vocab:     { use: train-tokenizer, from: corpus, pieces: 32000, allow-fewer: true }
  tokens:    { use: tokenize, from: corpus, tokenizer: "${tokenizer}" }
  table1:    { use: stats, from: tokens }

targets: [table1]
