import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { type Draft, draftIn } from '../../../engine/store/ownership/drafts.js';
import { NumberBuilder } from '../../../lib/arrow/builders.js';
import { listColumn } from '../../../lib/arrow/columns.js';
import {
  bytesPerId,
  encodeIds,
  megatronIndex,
  nanotronIndex,
  nanotronMetadata,
  type TokenFormat,
} from '../../../lib/formats/token-files.js';
import { type Drafted, draftedRow } from './phases.js';

export type TokenParams = { format: TokenFormat; highestId: number; tokenizer: string; folder: string; name: string };

/** Drafts one file of ids, and the files that index it. */
export async function writeTokens(batches: Iterable<RecordBatch>, task: Task<TokenParams>): Promise<void> {
  const { format, highestId, tokenizer, folder, name } = task.params;
  const width = bytesPerId(format, highestId);
  const documents = new NumberBuilder(Int32Array);

  function* ids(): Generator<Uint8Array> {
    for (const batch of batches) {
      if (batch.numRows === 0) continue;
      const { values, offsets } = listColumn(batch, 'ids');
      for (let row = 0; row < batch.numRows; row++) {
        if (offsets[row + 1] > offsets[row]) documents.push(offsets[row + 1] - offsets[row]);
        else task.count('left out', 'no-tokens');
      }
      yield encodeIds(values.subarray(offsets[0], offsets[batch.numRows]), width);
    }
  }

  const draft = (file: string, chunks: Iterable<Uint8Array>): Promise<Draft> =>
    draftIn(folder, file, chunks, task.signal);
  const main = await draft(name, ids());
  const lengths = documents.toArray();
  const indexes =
    format === 'megatron'
      ? [await draft(name.replace(/\.bin$/, '.idx'), megatronIndex(lengths, width))]
      : [
          await draft(`${name}.index`, nanotronIndex(lengths)),
          await draft(`${name}.metadata`, nanotronMetadata(lengths, width, tokenizer)),
        ];
  task.count('files by bits of an id', String(8 * width));
  const files = [draftedRow(main, lengths.length), ...indexes.map((index) => draftedRow(index))];
  task.summarise({ files } satisfies Drafted);
}
