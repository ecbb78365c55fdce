# The articles of one Wikipedia as plain text. See docs/recipes.md.
#   affinage run wikipedia --set language=br
#   affinage run wikipedia --set files=frwiki-pages-articles-multistream.xml.bz2 --set templates=drop
vars:
  language: fr
  date: latest                 # or a month, such as 2026-12, for a corpus that others can rebuild
  base-url:                    # a mirror of dumps.wikimedia.org
  files:                       # your own dumps, in place of Wikimedia's export
  templates: render            # drop leaves WikiExtractor's holes
  size: all
  seed: 1
  tokenizer: vocab             # what Table 1 counts with: a tokenizer's file, or one trained on this corpus

stages:
  articles: { use: wikipedia, wiki: "${language}wiki", date: "${date}", base-url: "${base-url}", files: "${files}", templates: "${templates}" }
  corpus:   { use: sample, from: articles, size: "${size}", seed: "${seed}" }

  vocab:    { use: train-tokenizer, from: corpus, pieces: 32000, allow-fewer: true }
  tokens:   { use: tokenize, from: corpus, tokenizer: "${tokenizer}" }
  table1:   { use: stats, from: tokens }

targets: [table1]
