import { Int32, type RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice, seed } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { FileRef } from '../../engine/task/values.js';
import { Random } from '../../lib/algorithms/random.js';
import { withColumn } from '../../lib/arrow/batches.js';
import { ListBuilder } from '../../lib/arrow/builders.js';
import { listColumn, rowOf, textColumn, totalLength } from '../../lib/arrow/columns.js';
import { UsageError } from '../../lib/messages/errors.js';
import { drawMasks, type MaskSettings } from '../../lib/text/masking.js';
import { loadTokenizer } from '../../lib/text/tokenizer/index.js';
import { listOf } from '../../schemas/fields.js';
import { tokenizerOf, validationSequencesOf } from './upstream.js';

const params = z.strictObject({
  unit: choice('subword', 'word').default('word').describe('Mask single pieces, or whole words as CamemBERT does.'),
  rate: z.number().gt(0).max(1).default(0.15).describe('The share of units picked.'),
  seed: seed(),
});

const FIRST_EPOCH = 0;
const SPARE_FACTOR = 1.1;

async function maskShard(batch: RecordBatch, task: Task<MaskSettings & { tokenizer: FileRef }>): Promise<RecordBatch> {
  const { vocabulary, marksWords } = await loadTokenizer(task.params.tokenizer);
  if (task.params.unit === 'word' && !marksWords)
    throw new UsageError(
      'its tokenizer does not mark where words begin, so they cannot be masked whole. Set unit: subword',
    );
  const [names, ids] = [textColumn(batch, 'id'), listColumn(batch, 'ids')];
  const room = Math.ceil(SPARE_FACTOR * task.params.rate * totalLength(ids));
  const [positions, replacements] = [new ListBuilder(Int32Array, room), new ListBuilder(Int32Array, room)];
  const random = new Random();
  for (let row = 0; row < batch.numRows; row++) {
    const masks = drawMasks(
      { id: rowOf(names, row), ids: rowOf(ids, row) },
      FIRST_EPOCH,
      task.params,
      vocabulary,
      random,
    );
    positions.addRow(masks.positions);
    replacements.addRow(masks.replacements);
  }
  const placed = withColumn(batch, 'positions', listOf(new Int32()), positions.toColumn());
  return withColumn(placed, 'replacements', listOf(new Int32()), replacements.toColumn());
}

export default defineStage({
  name: 'mask',
  version: 2,
  corrections: { 2: 'a line of text without spaces was one word' },
  summary: "Draws the first epoch's masks. `train` draws the later ones with the same settings.",
  params,
  input: 'sequences',
  output: 'masked-sequences',
  keepsRows: true,
  phases: { maskShard },
  async flow({ input, inputs, params, map }) {
    const { shards } = await map(maskShard, input.shards, { ...params, tokenizer: tokenizerOf(input) });
    return {
      shards,
      files: input.files,
      meta: { ...input.meta, mask: params, validationSequences: validationSequencesOf(inputs) },
    };
  },
});
