import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { rowsOf } from '../../lib/arrow/cells.js';
import { stringAt, textColumn } from '../../lib/arrow/columns.js';
import { sliceRows } from '../../lib/arrow/take.js';
import { isCorpus } from '../../schemas/kinds.js';
import type { StageRun } from '../schedule/stage-run.js';
import type { Shard } from '../task/values.js';
import type { FoundRow, ShardReader } from './shards.js';

/** Finds where documents entered a pipeline, by their URL or id. */

export interface Document {
  readonly id: string;
  readonly url: string;
  readonly text: string;
}

/** A page is followed as a document whose text is yet to come. */
export function asDocument(found: FoundRow<Omit<Document, 'text'>>): FoundRow<Document> {
  return { ...found, cells: { text: '', ...found.cells } };
}

/** A WARC record's id is in angle brackets, which a shell would take for its own. */
function isNamed(name: string, id: string, url: string): boolean {
  return url === name || id === name || id === `<${name}>`;
}

/** Reads only the two columns, a small part of the file. */
async function holds(shard: Shard, name: string, { store }: ShardReader): Promise<boolean> {
  if (shard.rows === 0) return false;
  await store.fetch([shard]);
  const file = await asyncBufferFromFile(store.objectPath(shard));
  const names = await parquetReadObjects({ file, compressors, columns: ['id', 'url'] });
  return names.some(({ id, url }) => isNamed(name, id, url));
}

function inputsOf({ work: { input } }: StageRun['producers'][number]): readonly Shard[] {
  return 'joined' in input ? input.joined : [];
}

/**
 * The shards of a stage that are worth reading. Those that would have to be downloaded are known only by what the
 * stages below have kept of them, so that one file is fetched again, and not the crawl.
 */
async function candidates(stage: StageRun, name: string, shards: ShardReader): Promise<Set<Shard>> {
  const found = new Set<Shard>();
  const remote = new Set<Shard>();
  for (const shard of stage.result?.shards ?? []) {
    const availability = shards.availabilityOf([shard]);
    if (availability === 'downloaded') remote.add(shard);
    else if (availability === 'stored' ? await holds(shard, name, shards) : availability === 'recomputed')
      found.add(shard);
  }
  const filters = remote.size > 0 ? stage.consumers.filter(({ node }) => isCorpus(node.kind)) : [];
  for (const filter of filters) {
    const below = await candidates(filter, name, shards);
    for (const shard of below) if (remote.has(shard)) found.add(shard);
    for (const producer of filter.producers) {
      let isThere = producer.shards.some((shard) => below.has(shard));
      for (const rejects of producer.rejects) isThere ||= await holds(rejects, name, shards);
      if (isThere) for (const shard of inputsOf(producer)) if (remote.has(shard)) found.add(shard);
    }
  }
  return found;
}

/** The first `most` documents of that name that a source stage gave. */
export async function findIn(
  source: StageRun,
  name: string,
  shards: ShardReader,
  most: number,
): Promise<FoundRow<Document>[]> {
  const worthReading = await candidates(source, name, shards);
  const found: FoundRow<Document>[] = [];
  await shards.scan(source.result?.shards.filter((shard) => worthReading.has(shard)) ?? [], (batch, shard) => {
    const [ids, urls] = ['id', 'url'].map((column) => textColumn(batch, column));
    for (let row = 0; row < batch.numRows && found.length < most; row++) {
      if (!isNamed(name, stringAt(ids, row), stringAt(urls, row))) continue;
      found.push(asDocument({ shard, row, cells: rowsOf<Document>(sliceRows(batch, row, row + 1))[0] }));
    }
    return found.length >= most;
  });
  return found;
}

export interface DroppedRecord extends Pick<Document, 'id' | 'url'> {
  readonly reason: string;
}

/** The first `most` records of that name that a source dropped. It knows them only if it keeps its rejects. */
export async function droppedBy(
  source: StageRun,
  name: string,
  shards: ShardReader,
  most: number,
): Promise<DroppedRecord[]> {
  const found: DroppedRecord[] = [];
  await shards.scan(source.rejects, (batch) => {
    for (const record of rowsOf<DroppedRecord>(batch)) if (isNamed(name, record.id, record.url)) found.push(record);
    return found.length >= most;
  });
  return found.slice(0, most);
}
