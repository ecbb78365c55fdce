import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { FileRef } from '../../engine/task/values.js';
import { sum } from '../../lib/algorithms/collections.js';
import { Random } from '../../lib/algorithms/random.js';
import { makeBatch } from '../../lib/arrow/batches.js';
import { TextBuilder } from '../../lib/arrow/builders.js';
import { listColumn, rowOf, textColumn, totalLength } from '../../lib/arrow/columns.js';
import { type Document, Packer, withoutMarkers } from '../../lib/text/packing.js';
import { distinctIds, drawForContent } from '../../lib/text/sampling.js';
import { loadTokenizer } from '../../lib/text/tokenizer/index.js';
import { sequences } from '../../schemas/corpus.js';
import { tokenizerOf } from './upstream.js';

const params = z.strictObject({
  length: z.int().min(3).default(512).describe('The most tokens in a sequence, special ones included.'),
  validation: z
    .number()
    .min(0)
    .lt(1)
    .default(0.01)
    .describe('The share of documents held out, drawn by their text, so that copies fall in one split.'),
  fill: choice('lines', 'words')
    .default('lines')
    .describe(
      'Keep whole each line that fits a sequence, as RoBERTa does, or cut between words to fill every sequence.',
    ),
});
type PackParams = z.infer<typeof params> & { tokenizer: FileRef };

/** The few sequences of `validation` go after those of `train`, in its memory. */
function batchOf(train: Packer, validation: Packer): RecordBatch {
  train.close();
  validation.close();
  const split = new TextBuilder();
  for (let row = 0; row < train.sequences.rows; row++) split.addString('train');
  const [names, ids] = [validation.names.toColumn(), validation.sequences.toColumn()];
  for (let row = 0; row < validation.sequences.rows; row++) {
    train.names.addRow(rowOf(names, row));
    train.sequences.addRow(rowOf(ids, row));
    split.addString('validation');
  }
  return makeBatch(sequences, { id: train.names.toColumn(), split: split.toColumn(), ids: train.sequences.toColumn() });
}

async function packShard(batch: RecordBatch, task: Task<PackParams>): Promise<RecordBatch> {
  const tokenizer = await loadTokenizer(task.params.tokenizer);
  const { vocabulary } = tokenizer;
  const [names, ids, lineEnds] = [textColumn(batch, 'id'), listColumn(batch, 'ids'), listColumn(batch, 'line_ends')];
  const markers = [vocabulary.bos, vocabulary.eos].filter((id) => tokenizer.isSpecial(id));
  const documentAt = (row: number): Document =>
    withoutMarkers({ ids: rowOf(ids, row), lineEnds: rowOf(lineEnds, row) }, markers);
  const distinctNames = distinctIds(names, (row) => documentAt(row).ids);
  const random = new Random();
  const train = new Packer(task.params, vocabulary, totalLength(ids) + 2 * totalLength(lineEnds));
  const validation = new Packer(task.params, vocabulary);
  for (let row = 0; row < batch.numRows; row++) {
    const document = documentAt(row);
    if (document.ids.length === 0) task.drop('no-tokens');
    const packer = drawForContent(document.ids, random) < task.params.validation ? validation : train;
    packer.addDocument(distinctNames[row], document.ids, document.lineEnds);
  }
  const packed = batchOf(train, validation);
  task.count('tokens', 'in', totalLength(ids));
  task.count('tokens', 'out with special ones', totalLength(listColumn(packed, 'ids')));
  task.summarise(validation.sequences.rows);
  return packed;
}

export default defineStage({
  name: 'pack',
  version: 2,
  corrections: { 2: 'a held-out text could have copies in train' },
  summary: 'Packs tokenized lines into training sequences, and holds some documents out.',
  params,
  input: 'tokens',
  output: 'sequences',
  phases: { packShard },
  forecast: ({ length }) => ({ length }),
  async flow({ input, params, map }) {
    const { shards, summaries } = await map<PackParams, number>(packShard, input.shards, {
      ...params,
      tokenizer: tokenizerOf(input),
    });
    const validationSequences = sum(summaries, (rows) => rows);
    // These two are for exports of tokens. Passed on, they would make the input of every trained model look changed.
    const { highestId, tokenizerName, ...meta } = input.meta;
    return { shards, files: input.files, meta: { ...meta, length: params.length, validationSequences } };
  },
});
