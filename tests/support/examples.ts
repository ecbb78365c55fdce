import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { Float64, Utf8 } from 'apache-arrow';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { encodeParquet } from '../../lib/formats/parquet.js';
import { schemaOf } from '../../schemas/fields.js';
import { labelledTable, pairTable, TREEBANK } from './datasets.js';
import { dump, page } from './dump.js';
import { LID_MODEL } from './fasttext.js';
import { jsonLines } from './prose.js';
import { frenchPages } from './tiny-paper.js';
import { warcFile } from './warc.js';
import { wetFile, wetRecord } from './wet.js';

/** What the examples in the docs take for granted. */

const SPANISH = [
  'El queso madura durante varias semanas en una cueva fresca, donde le dan la vuelta cada mañana y lo frotan con sal.',
  'Los vecinos del pueblo llevan la leche a la quesería antes de que salga el sol, y vuelven a sus casas por el camino del río.',
];

/** All that is changed in an example, so that it suits these files and takes seconds. */
export const SMALLER: [string, string][] = [
  ['steps: 4000, keep: [1000]', 'steps: 4, keep: [1]'],
  ['size: base\n', 'size: tiny\n  steps: 1\n'],
  ['model@1000', 'model@1'],
  ['steps: 1000', 'steps: 2'],
  ['epochs: 5', 'epochs: 1'],
  ['pieces: 65536', 'pieces: 150'],
  ['seed: [1, 2, 3, 4]', 'seed: [1], epochs: 1'],
  ['1MB', '1kB'],
  ['4MB', '4kB'],
  ['pipeline: oscar, vars: {', 'pipeline: oscar, vars: { detector: null,'],
];

export const BASE_STAGES = {
  crawl: { use: 'crawl-sample', files: 'crawl/*.warc.wet.gz' },
  wikipedia: { use: 'read', files: 'wiki/*.jsonl.gz' },
  unique: { use: 'dedup', from: 'crawl' },
  pieces: { use: 'train-tokenizer', from: 'unique', pieces: 150 },
  tokens: { use: 'tokenize', from: 'unique', tokenizer: 'pieces' },
  packed: { use: 'pack', from: 'tokens', length: 32 },
  masked: { use: 'mask', from: 'packed' },
  shards: { use: 'shard', from: 'masked' },
  sequoia: TREEBANK,
  gsd: TREEBANK,
  xnli: { use: 'dataset', format: 'nli', train: 'pairs.tsv', dev: 'dev-pairs.tsv' },
  miniature: { use: 'pretrained', path: 'camembert-base' },
  tagger: {
    use: 'fine-tune',
    matrix: { size: ['tiny', 'small'], data: ['sequoia', 'spoken'] },
    from: 'sequoia',
    model: 'miniature',
    task: 'upos',
    epochs: 1,
  },
};

/** A tokenizer of GPT-2's kind, with its 256 bytes, one merge and an end token. */
export function byteLevelTokenizer(endId = 257) {
  const isPrintable = (byte: number) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  let others = 0;
  const bytes = Array.from({ length: 256 }, (_, byte) =>
    String.fromCharCode(isPrintable(byte) ? byte : 256 + others++),
  );
  const fillers = Array.from({ length: endId - 257 }, (_, at) => `filler${at}`);
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true, use_regex: true };
  return JSON.stringify({
    added_tokens: [
      {
        id: endId,
        content: '<|endoftext|>',
        special: true,
        single_word: false,
        lstrip: false,
        rstrip: false,
        normalized: false,
      },
    ],
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: null,
    decoder: byteLevel,
    model: {
      type: 'BPE',
      vocab: Object.fromEntries([...bytes, 'le', ...fillers].map((piece, id) => [piece, id])),
      merges: ['l e'],
    },
  });
}

export function exampleFiles() {
  const spanish = wetRecord({ text: SPANISH.join('\n'), id: '<urn:spanish>', url: 'https://example.org/page' });
  const entities = [{ type: 'Location', start: 9, end: 16 }];
  const spans = [2016, 2017, 2018].map((year) =>
    JSON.stringify({ id: `${year}/a`, text: `Il vit à Valence en ${year}.`, entities }),
  );
  // A dump is known by its content, so these need not be compressed as their names say.
  const articles = dump(page('Brie', 'Le brie pèse {{convert|3|kg}} en moyenne.'));
  return {
    'crawl/0.warc.wet.gz': gzipSync(wetFile('french', frenchPages(30, 1))),
    'crawl/1.warc.wet.gz': gzipSync(spanish),
    'site/0.warc.gz': gzipSync(warcFile({ 'https://example.org/queso': `<p>${SPANISH.join('</p><p>')}</p>` })),
    'blacklists/adult/domains': 'adult.example\n',
    'blacklists/adult/urls': 'example.org/adult\n',
    'blacklists/gambling/domains': 'casino.example\n',
    'wiki/0.jsonl.gz': gzipSync(jsonLines(frenchPages(30, 2))),
    'reviews.csv': labelledTable(120, 1),
    'held-out.csv': labelledTable(3, 2),
    'winer.jsonl.gz': gzipSync(spans.join('\n')),
    'edu/0.parquet': encodeParquet(
      batchFromRows(
        schemaOf({ text: new Utf8(), score: new Float64(), language: new Utf8() }),
        SPANISH.map((text, at) => ({ text, score: 2.5 + at, language: 'es' })),
      ),
    ),
    'lid.176.ftz': readFileSync(LID_MODEL),
    'gpt2/tokenizer.json': byteLevelTokenizer(),
    'pairs.tsv': pairTable(6, 1),
    'dev-pairs.tsv': pairTable(6, 2),
    'frwiki-latest-pages-articles-multistream.xml.bz2': articles,
    'enwiki.xml.bz2': articles,
    'train.conllu': readFileSync(TREEBANK.train),
    'dev.conllu': readFileSync(TREEBANK.dev),
    'test.conllu': readFileSync(TREEBANK.test),
  };
}
