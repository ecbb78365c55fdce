import type { FileRef, Input } from '../../engine/task/values.js';
import { sum } from '../../lib/algorithms/collections.js';
import { DataError } from '../../lib/messages/errors.js';

/** The tokenizer that came down the pipeline with these tokens. */
export function tokenizerOf(input: Input): FileRef {
  const tokenizer = input.files['tokenizer.json'];
  if (!tokenizer) throw new DataError('the stages in "from" must all have used the same tokenizer');
  return tokenizer;
}

/** How many sequences `pack` held out. */
export function validationSequencesOf(inputs: readonly Input[]): number {
  return sum(inputs, ({ meta }) => Number(meta.validationSequences ?? 0));
}
