import type { Catalogue } from '../engine/pipeline/catalogue.js';

/** The stages of each family. Each is the default export of FAMILY/NAME.ts, loaded only if a pipeline uses it. */
const FAMILIES = {
  sources: ['crawl-sample', 'warc', 'read', 'wikipedia'],
  corpus: [
    'extract',
    'url-filter',
    'language-filter',
    'dedup',
    'near-dedup',
    'quality-filter',
    'clean',
    'redact',
    'decontaminate',
    'train-ngram',
    'perplexity-filter',
    'classify',
    'where',
    'compact',
    'sample',
    'partition',
    'split',
    'mix',
    'repeat',
    'export',
  ],
  tokens: ['train-tokenizer', 'tokenize', 'stats', 'pack', 'mask', 'shard'],
  model: ['train', 'pretrained', 'embed'],
  evaluation: ['dataset', 'fine-tune', 'train-head', 'masked-loss', 'score', 'comparison'],
};

export const builtInStages: Catalogue = new Map(
  Object.entries(FAMILIES).flatMap(([family, names]) =>
    names.map((name) => [name, new URL(`${family}/${name}.js`, import.meta.url).href]),
  ),
);
