import { appendFileSync, readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { sha256OfFile } from '../../../lib/algorithms/hashing.js';
import { CrawlServer } from '../../../tests/support/crawl-server.js';
import { Project } from '../../../tests/support/project.js';
import { measureRun } from '../../support/measure.js';
import { atLeast, atMost, data, type Row, same } from '../harness.js';

/** The recipe on real WARC files: its bytes at any number of workers and through a bad network, and its memory. */

const CRAWL = 'CC-MAIN-2024-10';
const FILES = ['html/articles', 'html/mixed', 'html/snippets', 'wet/dolma-sample-0000', 'wet/whirlwind'];
/** Each copy of the input trades these for one another, so that its pages are no near copies and keep their lengths. */
const TRADED = ['der', 'die', 'das', 'den', 'und', 'mit', 'von', 'ist', 'ein', 'auf'];
const GLOTLID = { dimensions: 256, words: 630_000, buckets: 1_000_000, labels: 2102 };

function settings(...more: string[]): string[] {
  const own = ['language=de', `rules=${data('fineweb-2/deu_Latn.yml')}`, `detector=${data('models/lid.176.ftz')}`];
  return [...own, ...more].flatMap((setting) => ['--set', setting]);
}

async function hashesOfCorpus(workers: number, source: string[]): Promise<string[]> {
  const project = new Project();
  await project.succeed('run', 'fineweb2', 'corpus', '--workers', String(workers), ...settings(...source));
  const folder = (await project.succeed('path', 'fineweb2', 'corpus', ...settings(...source))).trim();
  const shards = readdirSync(folder).filter((name) => name.endsWith('.parquet'));
  return shards.sort().map((name) => sha256OfFile(join(folder, name)));
}

async function* sameBytes(files: Buffer[]): AsyncIterable<Row> {
  const server = await CrawlServer.start();
  server.addCrawl(CRAWL, files, 'warc');
  const source = [`crawl=${CRAWL}`, 'count=all', `base-url=${server.url}`];
  const calm = await hashesOfCorpus(1, source);
  for (const [path, { length }] of server.files)
    server.faults.set(path, [{ status: 429, headers: { 'retry-after': '0' } }, { cutAfter: length >> 1 }]);
  const rough = await hashesOfCorpus(4, source);
  server.stop();
  yield atLeast('fineweb2: shards of the corpus', calm.length, 1);
  yield same('fineweb2: 4 workers on a crawl that throttles and drops, against 1 on a sound one', rough, calm);
}

function* memoryOfInput(files: Buffer[]): Iterable<Row> {
  const project = new Project();
  const plain = Buffer.concat(files.map((file) => gunzipSync(file))).toString('latin1');
  const words = new RegExp(`(?<= )(?:${TRADED.join('|')})(?= )`, 'g');
  for (const copy of TRADED.keys()) {
    const traded = plain.replace(words, (word) => TRADED[(TRADED.indexOf(word) + copy) % TRADED.length]);
    project.write(`${copy}.warc`, Buffer.from(traded, 'latin1'));
  }
  const [small, large] = ['0', '?'].map((name, at) => {
    const options = ['--workers', '1', '--artifacts', project.at(`store-${at}`)];
    return measureRun('fineweb2', 'corpus', ...options, ...settings(`files=${project.at(`${name}.warc`)}`));
  });
  const [peaks, rows] = [
    [small, large].map(({ peakBytes }) => Math.round(peakBytes / 1e6)).join(' and '),
    [small, large].map(({ stages }) => stages.corpus.rows).join(' and '),
  ];
  const name = `fineweb2: growth of memory at ten times the input (${peaks} MB, for ${rows} documents)`;
  yield atMost(name, large.peakBytes / small.peakBytes, 1.5, '×');
}

/** A classifier of GlotLID's shape, with every weight zero. */
function writeLargeModel(path: string): void {
  const { dimensions, words, buckets, labels } = GLOTLID;
  const int32s = (...values: number[]): Buffer => Buffer.from(Int32Array.from(values).buffer);
  const int64s = (...values: number[]): Buffer => Buffer.from(BigInt64Array.from(values, BigInt).buffer);
  const entries = Array.from({ length: words + labels }, (_, at) =>
    at < words ? `w${at}\0\x01\0\0\0\0\0\0\0\0` : `__label__l${at}\0\x01\0\0\0\0\0\0\0\x01`,
  );
  appendFileSync(path, int32s(793712314, 12, dimensions, 5, 5, 1, 5, 1, 3, 3, buckets, 2, 5, 100, 0, 0));
  appendFileSync(path, Buffer.concat([int32s(words + labels, words, labels), int64s(1000, -1)]));
  appendFileSync(path, entries.join(''));
  for (const rows of [words + buckets, labels]) {
    appendFileSync(path, Buffer.concat([Buffer.of(0), int64s(rows, dimensions)]));
    truncateSync(path, statSync(path).size + Float32Array.BYTES_PER_ELEMENT * rows * dimensions);
  }
}

function* memoryOfModel(): Iterable<Row> {
  const project = new Project({
    crawl: { use: 'crawl-sample', files: data('crawl/*.warc.wet.gz') },
    part: { use: 'sample', from: 'crawl', size: '4MB' },
    labelled: { use: 'language-filter', from: 'part', language: 'all', threshold: 0, model: 'large.bin' },
  });
  writeLargeModel(project.at('large.bin'));
  const [one, four] = [1, 4].map((workers) => {
    const run = (stage: string): number => {
      const options = ['--workers', String(workers), '--artifacts', project.at(`store-${workers}`)];
      return measureRun(project.at('pipeline.yaml'), stage, ...options).peakBytes;
    };
    run('part');
    return run('labelled');
  });
  const peaks = [one, four].map((bytes) => Math.round(bytes / 1e6)).join(' and ');
  const added = (four - one) / 3 / statSync(project.at('large.bin')).size;
  yield atMost(`A model of GlotLID's size: share that each further worker adds (${peaks} MB at 1 and 4)`, added, 0.1);
}

export default async function* check(): AsyncIterable<Row> {
  const files = FILES.map((name) => readFileSync(data(`${name}.warc.gz`)));
  yield* sameBytes(files);
  yield* memoryOfInput(files);
  yield* memoryOfModel();
}
