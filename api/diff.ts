import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RecordBatch } from 'apache-arrow';
import type { Store } from '../engine/store/store.js';
import { readBatch } from '../engine/task/context.js';
import type { Json, Shard } from '../engine/task/values.js';
import { groupBy, sum } from '../lib/algorithms/collections.js';
import { stringAt, textColumn } from '../lib/arrow/columns.js';
import { UsageError } from '../lib/messages/errors.js';
import { type Difference, diffCorpora, type Place } from '../lib/metrics/corpus-diff.js';
import { linesMissingFrom } from '../lib/text/lines.js';
import { type Finished, fetchAll, openStoredResult } from './results.js';

/** What two results keep differently. Its shape is that of `diff --json`. */

interface Document {
  readonly id: string;
  readonly url: string;
  readonly text: string;
}

interface Side {
  readonly stage: string;
  /** The id of the run that `--at` picked. */
  readonly run?: string;
  readonly documents: number;
}

export interface Exclusive {
  readonly documents: number;
  readonly bytes: number;
  readonly examples: readonly Document[];
}

/** A document's two texts, and the lines that only one of them has. */
interface Change extends Omit<Document, 'text'> {
  readonly first_text: string;
  readonly second_text: string;
  readonly only_first: readonly string[];
  readonly only_second: readonly string[];
}

export interface StageDiff {
  readonly first: Side;
  readonly second: Side;
  /** The settings in which the two stages differ. */
  readonly settings: Readonly<Record<string, { first: Json; second: Json }>>;
  readonly same: { readonly documents: number };
  readonly only_first: Exclusive;
  readonly only_second: Exclusive;
  readonly changed: {
    readonly documents: number;
    readonly first_bytes: number;
    readonly second_bytes: number;
    readonly examples: readonly Change[];
  };
}

function documentShards(finished: Finished): readonly Shard[] {
  const { name, manifest } = finished;
  if (manifest.kind !== 'documents')
    throw new UsageError(`diff compares stages that give documents, but "${name}" gives ${manifest.kind}`);
  return openStoredResult(finished).shards.filter(({ rows }) => rows > 0);
}

/** A shard that both sides have holds the same documents, so it need not be read. */
function withoutShared(shards: readonly Shard[], others: readonly Shard[]): Shard[] {
  const unpaired = groupBy(others, ({ sha256 }) => sha256);
  return shards.filter(({ sha256 }) => !unpaired.get(sha256)?.pop());
}

function* batchesOf(store: Store, shards: readonly Shard[]): Generator<RecordBatch> {
  for (const shard of shards) yield readBatch(store, shard);
}

function settingsOf({ manifest: { definition } }: Finished): Record<string, Json> {
  return { use: definition.use, version: definition.version, ...definition.settings };
}

/** Two kinds of stage have no settings in common, so only their kinds are given. */
function differingSettings(first: Record<string, Json>, second: Record<string, Json>): StageDiff['settings'] {
  const names = first.use === second.use ? Object.keys({ ...first, ...second }) : ['use'];
  const differing = names.filter((name) => JSON.stringify(first[name]) !== JSON.stringify(second[name]));
  return Object.fromEntries(
    differing.map((name) => [name, { first: first[name] ?? null, second: second[name] ?? null }]),
  );
}

/** `names` are the stages as the user wrote them. */
export async function diffStages(
  results: readonly [Finished, Finished],
  names: string[],
  examples: number,
): Promise<StageDiff> {
  const [{ store }] = results;
  const rowsIn = (shards: readonly Shard[]): number => sum(shards, ({ rows }) => rows);
  const whole = results.map(documentShards);
  const unshared = whole.map((shards, side) => withoutShared(shards, whole[1 - side]));
  await fetchAll(store, unshared.flat());
  const newFolder = (): string =>
    store.isReadOnly ? join(tmpdir(), `affinage-${randomUUID()}`) : store.temporaryPath();
  const { same, only, changed } = diffCorpora(
    unshared.map((shards) => batchesOf(store, shards)),
    { rows: rowsIn(unshared.flat()), examples, newFolder },
  );
  const documentAt = (side: number, places: Difference['examples'][0]['places']): Document => {
    const place = places[side] as Place;
    const batch = readBatch(store, unshared[side][place.batch]);
    const [id, url, text] = ['id', 'url', 'text'].map((name) => stringAt(textColumn(batch, name), place.row));
    return { id, url, text };
  };
  const [first, second] = results.map(({ run }, side) => ({
    stage: names[side],
    run: run?.id,
    documents: rowsIn(whole[side]),
  }));
  const [onlyFirst, onlySecond] = only.map(({ documents, bytes, examples }, side) => ({
    documents,
    bytes: bytes[side],
    examples: examples.map(({ places }) => documentAt(side, places)),
  }));
  return {
    first,
    second,
    settings: differingSettings(settingsOf(results[0]), settingsOf(results[1])),
    same: { documents: same + rowsIn(whole[0]) - rowsIn(unshared[0]) },
    only_first: onlyFirst,
    only_second: onlySecond,
    changed: {
      documents: changed.documents,
      first_bytes: changed.bytes[0],
      second_bytes: changed.bytes[1],
      examples: changed.examples.map(({ places }) => {
        const [{ id, url, text }, { text: other }] = [documentAt(0, places), documentAt(1, places)];
        return {
          id,
          url,
          first_text: text,
          second_text: other,
          only_first: linesMissingFrom(other, text),
          only_second: linesMissingFrom(text, other),
        };
      }),
    },
  };
}
