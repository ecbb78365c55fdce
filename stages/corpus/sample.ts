import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { byteSize, choice, seed } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { filterDocuments } from '../../engine/task/filter.js';
import { allEnded, sum } from '../../lib/algorithms/collections.js';
import { bodyColumn, textColumn } from '../../lib/arrow/columns.js';
import { DataError } from '../../lib/messages/errors.js';
import { formatBytes, formatCount } from '../../lib/messages/units.js';
import { type Cutoff, drawsFor } from '../../lib/text/sampling.js';
import { findCutoff, weigh } from './draws.js';

const params = z.strictObject({
  size: z
    .union([choice('all'), byteSize()], { error: 'expected a size such as 4GB, or "all"' })
    .describe(
      'How much text to draw, such as 4GB, or `all`. A larger sample holds every smaller one of the same seed.',
    ),
  seed: seed(),
  'allow-less': z.boolean().default(false).describe('Take all the text if there is less than `size`, and do not fail.'),
});

/** The least difference between two draws. */
const DRAW_STEP = 2 ** -53;

function keepDrawn(batch: RecordBatch, task: Task<{ seed: number; cutoff: number }>): RecordBatch {
  const draws = drawsFor(textColumn(batch, 'id'), bodyColumn(batch), task.params.seed);
  return filterDocuments(batch, task, (row) => (draws[row] <= task.params.cutoff ? undefined : 'not-drawn'));
}

export default defineStage({
  name: 'sample',
  version: 2,
  corrections: { 2: 'documents that share an id were drawn together' },
  summary: 'Draws whole documents at random until they hold a given amount of text.',
  params,
  input: ['documents', 'pages'],
  output: (kind) => kind,
  columns: (_, input) => input,
  phases: { weigh, findCutoff, keepDrawn },
  async flow({ input, params: { size, seed, 'allow-less': allowsLess }, map, gather, isTrial }) {
    if (size === 'all') return input;
    const weights = await map<{ seed: number }, number>(weigh, input.shards, { seed });
    const available = sum(weights.summaries, (bytes) => bytes);
    if (available < size) {
      if (allowsLess || isTrial) return input;
      const held = `${formatBytes(available)} (${formatCount(available)} bytes)`;
      throw new DataError(`a sample of ${formatBytes(size)} was asked for, but its input has only ${held} of text`);
    }
    const found = await gather<{ size: number }, Cutoff>(findCutoff, weights.sent(), { size });
    const [{ draw, parts = input.shards.length }] = found.summaries;
    const kept = await allEnded([
      map(keepDrawn, input.shards.slice(0, parts), { seed, cutoff: draw }),
      map(keepDrawn, input.shards.slice(parts), { seed, cutoff: draw - DRAW_STEP }),
    ]);
    return { ...input, shards: kept.flatMap(({ shards }) => shards) };
  },
});
