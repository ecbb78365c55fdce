import { sum } from '../../../lib/algorithms/collections.js';
import { readTokenizer } from '../../../lib/text/tokenizer/index.js';
import { peerProgram } from '../../conformance/harness.js';
import { type Row, type Run, timeCommand, workPath } from '../harness.js';
import { CAMEMBERT_TOKENIZER, frenchDocuments, linesOf, writeLines } from '../inputs.js';
import type { TimedPipeline } from '../pipelines.js';
import { againstFirstRelease } from '../release.js';

/** A model of 5-grams over the French lines. lmplz is given them already cut into pieces, and writes ARPA. */

export const position = 6;

function ngramsOf(pipeline: TimedPipeline): Run['work'] {
  return { ngrams: sum(pipeline.rows<{ ngrams: number }>('model'), ({ ngrams }) => ngrams) };
}

export default async function* rows(): AsyncIterable<Row> {
  const stages = {
    french: frenchDocuments(),
    model: { use: 'train-ngram', from: 'french', tokenizer: CAMEMBERT_TOKENIZER, normalize: 'none' },
  };
  const row = {
    name: '`train-ngram`, whole stage',
    ...againstFirstRelease(stages, { prepared: 'french', timed: 'model' }, ngramsOf),
    // The tokenizer has been corrected since.
    tolerance: { ngrams: 1e-3 },
  };
  yield { ...row, target: 4 };

  const tokenizer = await readTokenizer({ path: CAMEMBERT_TOKENIZER, name: 'tokenizer.json', sha256: '' });
  const pieces = linesOf('unique').map((line) =>
    Array.from(tokenizer.encode(line), (id) => tokenizer.piece(id)).join(' '),
  );
  const [text, arpa] = [writeLines('all-pieces.txt', pieces), workPath('lmplz.arpa')];
  const options = [
    '--order',
    '5',
    '--discount_fallback',
    '--skip_symbols',
    '--memory',
    '1G',
    '--text',
    text,
    '--arpa',
    arpa,
  ];
  yield {
    ...row,
    peer: 'lmplz',
    theirs(cores) {
      const { stdout: _, ...usage } = timeCommand(cores, [peerProgram('lmplz'), ...options]);
      const header = timeCommand(cores, ['head', '-n', '6', arpa]).stdout;
      return { ...usage, work: { ngrams: sum([...header.matchAll(/=(\d+)/g)], ([, count]) => Number(count)) } };
    },
  };
}
