import { type Row, timeNode, timePython, workPath } from '../harness.js';
import { CAMEMBERT_TOKENIZER, linesOf, writeLines } from '../inputs.js';

/** Both sides read CamemBERT's vocabulary from one SentencePiece model, and encode the distinct French lines. */

export const position = 3;

export default async function* rows(): AsyncIterable<Row> {
  const job = { model: workPath('camembert.model'), lines: writeLines('french.txt', linesOf('unique')) };
  timePython(1, 'sentencepiece_model', { tokenizer: CAMEMBERT_TOKENIZER, model: job.model });
  yield {
    name: 'Tokenizing, method',
    peer: 'SentencePiece in C++',
    target: 2,
    ours: (cores) => timeNode(cores, 'tokenize', job),
    theirs: (cores) => timePython(cores, 'sentencepiece_encode', job),
    // Ties between two cuts of a word are broken differently.
    tolerance: { tokens: 2e-4 },
  };
}
