import { readFileSync } from 'node:fs';
import { Random } from '../../lib/algorithms/random.js';
import { entityColumns, pairTable, TREEBANK } from './datasets.js';
import { jsonLines } from './prose.js';
import { wetFile } from './wet.js';

const sentences = readFileSync(TREEBANK.train, 'utf8').match(/(?<=# text = ).*/g) ?? [];

/** Pages of two long lines of French, which pass the filters of OSCAR and of CCNet. */
export function frenchPages(count: number, seed: number) {
  const random = new Random(seed);
  const line = () => Array.from({ length: 4 }, () => sentences[random.below(sentences.length)]).join(' ');
  return Array.from({ length: count }, () => `${line()}\n${line()}`);
}

/** The files that tests/paper/tiny.yaml reads. */
export const TINY_PAPER_FILES = {
  'crawl.wet': wetFile('crawl', frenchPages(80, 1)),
  'wikipedia.jsonl': jsonLines(frenchPages(40, 2)),
  'entities.bio': entityColumns(6, 1),
  'dev-entities.bio': entityColumns(6, 2),
  'pairs.tsv': pairTable(6, 1),
  'dev-pairs.tsv': pairTable(6, 2),
};
