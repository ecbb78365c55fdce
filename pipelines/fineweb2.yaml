# FineWeb-2: the main text of web pages in one language, without near copies and what is not prose. See docs/recipes.md.
#   affinage run fineweb2 --set crawl=CC-MAIN-2024-10 --set count=100 --set language=de
#   affinage run fineweb2 --set 'files=crawl/*.warc.gz' --set language=tha_Thai --set domains=blacklists/adult/domains
vars:
  language: fr                 # any that FineWeb-2 has, such as de or deu_Latn
  files:                       # your own WARC files, or else:
  crawl:                       # a crawl to draw from
  count: 10                    # how many of its files, or all
  base-url:                    # a mirror of Common Crawl
  size: all
  seed: 1
  domains:                     # your lists of domains, URLs and words to leave out
  urls:
  words:
  favor: precision             # what the extractor does with doubtful text
  detector: hf://cis-lmu/glotlid/model_v3.bin
  rules:                       # a file in FineWeb-2's form. By default that of the language is downloaded
  threshold:                   # the least probability of the language. By default the language_score of the rules
  take: redacted               # or repeated, which gives a document more often if it had copies
  tokenizer: vocab             # what Table 1 counts with: a tokenizer's file, or one trained on this corpus

stages:
  # The HTML is many times larger than its text, so only the text is stored.
  crawl:    { use: warc, files: "${files}", crawl: "${crawl}", count: "${count}", seed: "${seed}", base-url: "${base-url}", store: false }
  allowed:  { use: url-filter, from: crawl, domains: "${domains}", urls: "${urls}", words: "${words}", allow-none: true, store: false }
  text:     { use: extract, from: allowed, favor: "${favor}" }
  filtered: { use: language-filter, from: text, language: "${language}", model: "${detector}", preset: fineweb-2, config: "${rules}", threshold: "${threshold}", annotate: true }
  full:     { use: compact, from: filtered }
  distinct: { use: near-dedup, from: full, annotate: true }
  prose:    { use: quality-filter, from: distinct, language: "${language}", config: "${rules}" }
  cleaned:  { use: clean, from: prose }
  redacted: { use: redact, from: cleaned }
  repeated: { use: repeat, from: redacted }
  corpus:   { use: sample, from: "${take}", size: "${size}", seed: "${seed}" }

  vocab:    { use: train-tokenizer, from: corpus, pieces: 32000, allow-fewer: true }
  tokens:   { use: tokenize, from: corpus, tokenizer: "${tokenizer}" }
  table1:   { use: stats, from: tokens }

targets: [table1]
