import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { RecordBatch } from 'apache-arrow';
import type { Store } from '../engine/store/store.js';
import { readBatch } from '../engine/task/context.js';
import { digestOf } from '../engine/task/key.js';
import type { Shard } from '../engine/task/values.js';
import { sum } from '../lib/algorithms/collections.js';
import { Random } from '../lib/algorithms/random.js';
import { batchFromRows } from '../lib/arrow/batches.js';
import { concatBatches, takeRows } from '../lib/arrow/take.js';
import { parseIfWhole, readIfPresent } from '../lib/io/optional-files.js';
import { formatCount, plural } from '../lib/messages/units.js';
import { type CorpusProfile, profileOf, spread } from '../lib/metrics/corpus-profile.js';
import { documents } from '../schemas/corpus.js';

/** The report reads a bounded sample of each stage's shards, and remembers what it found there. */

const MOST_SHARDS = 32;
const MOST_BYTES = 100_000_000;
const JUDGED_DOCUMENTS = 400;
/** The bounds of the sample that a filter judges again. */
const FILTERED = { shards: 8, documents: 2000, bytes: 4_000_000 };
/** The version of the cached samples. Raise it when the same shards would give other figures. */
const VERSION = 2;
const FINDING_NAME = /^[\da-f]{64}\.json$/;
const NO_PROFILE = { documents: 0, textBytes: 0, lengths: {}, perplexities: {}, domains: [], languages: [], judged: 0 };

export interface Sample {
  readonly profile: CorpusProfile;
  /** The text of the whole stage: exact, or scaled from the shards that were read. */
  readonly textBytes: number;
  /** What was read, if that was not everything. */
  readonly caveat?: string;
}

function samplesFolder(store: Store): string {
  return join(store.root, 'reports', 'samples');
}

/** Examples are never kept, since a filter added later may make them private. Earlier releases kept them. */
export function forgetExamples(store: Store): void {
  const folder = samplesFolder(store);
  for (const name of existsSync(folder) ? readdirSync(folder).filter((name) => FINDING_NAME.test(name)) : []) {
    const path = join(folder, name);
    if (parseIfWhole<{ kept?: unknown }>(readIfPresent(path))?.kept) rmSync(path, { force: true });
  }
}

async function remembered<Finding>(store: Store, key: unknown, find: () => Promise<Finding>): Promise<Finding> {
  const path = join(samplesFolder(store), `${digestOf([VERSION, key])}.json`);
  const known = parseIfWhole<Finding>(readIfPresent(path));
  if (known) return known;
  const found = await find();
  store.writeJson(path, found);
  return found;
}

function* batchesOf(store: Store, shards: readonly Shard[]): Generator<RecordBatch> {
  for (const shard of shards) yield readBatch(store, shard);
}

/** At most `count` of the items, evenly spaced. */
export function some<Item>(items: readonly Item[], count: number): Item[] {
  return spread(items.length, count).map((at) => items[at]);
}

export function rowNumbers({ numRows }: RecordBatch): number[] {
  return Array.from({ length: numRows }, (_, row) => row);
}

/** Documents for a filter to judge again, drawn from several shards. Returns undefined if those are not stored. */
export async function documentSample(shards: readonly Shard[], store: Store): Promise<RecordBatch | undefined> {
  const read = some(
    shards.filter(({ rows }) => rows > 0),
    FILTERED.shards,
  );
  if (read.length === 0) return batchFromRows(documents, []);
  if (!(await store.fetch(read))) return undefined;
  const [rows, bytes] = [sum(read, (shard) => shard.rows), sum(read, (shard) => shard.bytes)];
  const share = Math.min(1, FILTERED.documents / rows, FILTERED.bytes / bytes);
  // Evenly spaced rows could keep step with a corpus that alternates its sources.
  const random = new Random(1);
  const drawnFrom = (shard: Shard): RecordBatch =>
    takeRows(readBatch(store, shard), random.distinctBelow(shard.rows, Math.ceil(share * shard.rows)));
  return concatBatches(read.map(drawnFrom));
}

/** Returns undefined if the rows are not stored. */
export async function sampleOf(shards: readonly Shard[], store: Store): Promise<Sample | undefined> {
  const all = shards.filter(({ rows }) => rows > 0);
  const size = sum(all, ({ bytes }) => bytes);
  const wanted = Math.min(MOST_SHARDS, Math.ceil((MOST_BYTES * all.length) / Math.max(1, size)));
  const read = some(all, wanted);
  if (!(await store.fetch(read))) return undefined;
  if (all.length === 0) return { profile: NO_PROFILE, textBytes: 0 };
  const profile = await remembered(store, ['profile', read.map(({ sha256 }) => sha256)], async () => {
    const detector = (await import('../lib/text/language/built-in.js')).builtInDetector();
    return profileOf(batchesOf(store, read), detector, Math.ceil(JUDGED_DOCUMENTS / read.length));
  });
  if (read.length === all.length) return { profile, textBytes: profile.textBytes };
  return {
    profile,
    textBytes: Math.round((profile.textBytes * size) / sum(read, ({ bytes }) => bytes)),
    caveat: `a sample of ${formatCount(read.length)} of ${plural(all.length, 'shard')}`,
  };
}
