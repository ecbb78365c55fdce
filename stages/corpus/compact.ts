import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { defineStage } from '../../engine/pipeline/stage.js';
import type { Shard } from '../../engine/task/values.js';
import { Random } from '../../lib/algorithms/random.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';

const LEAST_BYTES = SHARD_BYTES / 2;
const MOST_BYTES = SHARD_BYTES * 1.5;
/** A shard weighs at least this, which bounds how many files one task opens. */
const LEAST_WEIGHT = 16_000;

/**
 * Content-defined chunking over shards: past the least size, a draw from a shard's own size decides whether its group ends.
 * After one more input shard the boundaries soon fall where they did, and the groups beyond stay cached.
 */
function groupsOf(shards: readonly Shard[]): Shard[][] {
  const groups: Shard[][] = [];
  let bytes = 0;
  for (const shard of shards.filter(({ rows }) => rows > 0)) {
    const weight = Math.max(shard.bytes, LEAST_WEIGHT);
    if (bytes + weight > MOST_BYTES) bytes = 0;
    if (bytes === 0) groups.push([]);
    groups[groups.length - 1].push(shard);
    bytes += weight;
    const draw = new Random(shard.rows, shard.bytes).float();
    if (bytes >= LEAST_BYTES && draw < weight / LEAST_BYTES) bytes = 0;
  }
  return groups;
}

function join(batch: RecordBatch): RecordBatch {
  return batch;
}

export default defineStage({
  name: 'compact',
  version: 2,
  corrections: { 2: 'where its shards ended depended on the columns beside the text' },
  summary: 'Joins the thin shards that a filter leaves, keeping the rows and their order.',
  params: z.strictObject({}),
  input: ['documents', 'pages', 'tokens', 'sequences'],
  output: (kind) => kind,
  keepsRows: true,
  columns: (_, input) => input,
  phases: { join },
  async flow({ input, map }) {
    const { shards } = await map(join, groupsOf(input.shards), {});
    return { ...input, shards };
  },
});
