import { join } from 'node:path';
import { readTokenizer } from '../../../lib/text/tokenizer/index.js';
import { type Row, timeNode, timePython } from '../harness.js';
import { CAMEMBERT_TOKENIZER, linesOf, readingStage, writeLines } from '../inputs.js';
import { TimedPipeline } from '../pipelines.js';

/** A 5-gram model of every fifth French line scores the others, which both sides get already cut into pieces. */

export const position = 6;

const TRAINED_EVERY = 5;

export default async function* rows(): AsyncIterable<Row> {
  const french = linesOf('unique');
  const trained = french.filter((_, index) => index % TRAINED_EVERY === 0);
  const stages = {
    lines: readingStage('ngram.jsonl', trained),
    model: { use: 'train-ngram', from: 'lines', tokenizer: CAMEMBERT_TOKENIZER, normalize: 'none', arpa: true },
  };
  const model = join(new TimedPipeline('ngram', stages, true).prepare('model').path('model'), 'model.arpa');
  const tokenizer = await readTokenizer({ path: CAMEMBERT_TOKENIZER, name: 'tokenizer.json', sha256: '' });
  const pieces = french
    .filter((_, index) => index % TRAINED_EVERY !== 0)
    .map((line) => Array.from(tokenizer.encode(line), (id) => tokenizer.piece(id)).join(' '));
  const job = { model, lines: writeLines('pieces.txt', pieces) };
  yield {
    name: 'Perplexity, method',
    peer: 'KenLM',
    target: 1,
    ours: (cores) => timeNode(cores, 'perplexity', job),
    theirs: (cores) => timePython(cores, 'kenlm', job),
    tolerance: { logProbability: 1e-6 },
  };
}
