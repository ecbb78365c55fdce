import { type RecordBatch, Uint32 } from 'apache-arrow';
import { z } from 'zod';
import { seed } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { MOST_PIECES, sendByPart } from '../../engine/task/parts.js';
import { sum } from '../../lib/algorithms/collections.js';
import { Random } from '../../lib/algorithms/random.js';
import { sortedOrder } from '../../lib/algorithms/sorting.js';
import { batchFromRows, withColumn, withoutColumns } from '../../lib/arrow/batches.js';
import { numberColumn, rowOf, stringAt, textColumn } from '../../lib/arrow/columns.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import { takeRows } from '../../lib/arrow/take.js';
import { type Kind, schemas } from '../../schemas/kinds.js';
import { validationSequencesOf } from './upstream.js';

interface Layout {
  readonly seed: number;
  /** How many shards each split has. */
  readonly train: number;
  readonly validation: number;
}

/** Keeps the shuffle apart from other draws that have the same seed and id. */
const SHUFFLE_SEED = Buffer.from('shuffle');

/** Gives each sequence a shard and a place in it, both at random. */
function deal(batch: RecordBatch, task: Task<Layout & { isDirect: boolean }>): void {
  const { seed, train, validation } = task.params;
  const [ids, splits] = [textColumn(batch, 'id'), textColumn(batch, 'split')];
  const [to, order] = [new Uint32Array(batch.numRows), new Uint32Array(batch.numRows)];
  const random = new Random();
  for (let row = 0; row < batch.numRows; row++) {
    random.reseed(seed, SHUFFLE_SEED, rowOf(ids, row));
    const isTrain = splits.offsets[row + 1] - splits.offsets[row] === 'train'.length;
    to[row] = isTrain ? random.below(train) : train + random.below(validation);
    order[row] = random.uint32();
  }
  const placed = withColumn(batch, 'order', new Uint32(), order);
  if (task.params.isDirect) sendByPart(placed, to, sortedOrder(to), task);
  else task.send(withColumn(placed, 'to', new Uint32(), to));
}

/** `route` sorts an inbox, while pieces that were sent directly come in the order of their senders. */
function write(pieces: RecordBatch, task: Task<{ isSorted?: boolean }>): Promise<void> {
  const rows = withoutColumns(pieces, 'order');
  const batch = task.params.isSorted ? rows : takeRows(rows, sortedOrder(numberColumn(pieces, 'order')));
  return task.emit(batch, stringAt(textColumn(batch, 'split'), 0));
}

/** Readers expect both folders, even where no sequence was held out. */
async function writeEmpty(_: unknown, task: Task<{ kind: Kind; folders: string[] }>): Promise<void> {
  for (const folder of task.params.folders) await task.emit(batchFromRows(schemas[task.params.kind], []), folder);
}

export default defineStage({
  name: 'shard',
  version: 1,
  summary: 'Shuffles sequences across the whole corpus, into even shards under train/ and validation/.',
  params: z.strictObject({ seed: seed() }),
  input: ['masked-sequences', 'sequences'],
  output: (kind) => kind,
  keepsRows: true,
  phases: { deal, write, writeEmpty },
  async flow({ input, inputs, params, map, route, gather }) {
    const rows = sum(input.shards, (shard) => shard.rows);
    const rowsPerShard = (rows * SHARD_BYTES) / sum(input.shards, (shard) => shard.bytes);
    const shardsFor = (sequences: number): number => Math.ceil(sequences / rowsPerShard) || 1;
    const heldOut = validationSequencesOf(inputs);
    const layout = { seed: params.seed, train: shardsFor(rows - heldOut), validation: shardsFor(heldOut) };
    const outputs = layout.train + layout.validation;
    // If each pair of input and output shard can have a piece of its own, no row is moved twice.
    const isDirect = outputs * input.shards.length <= MOST_PIECES;
    const dealt = await map(deal, input.shards, { ...layout, isDirect });
    const inboxes = isDirect
      ? Array.from({ length: outputs }, (_, shard) => dealt.sent(String(shard)))
      : await route(dealt.sent(), outputs);
    const { shards } = await map(
      write,
      inboxes.filter((inbox) => inbox.length > 0),
      isDirect ? {} : { isSorted: true },
    );
    const folders = ['train', 'validation'].filter((folder) => !shards.some((shard) => shard.folder === folder));
    const empty = folders.length > 0 ? (await gather(writeEmpty, [], { kind: input.kind, folders })).shards : [];
    return { ...input, shards: [...shards, ...empty] };
  },
});
