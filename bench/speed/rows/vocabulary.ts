import { join } from 'node:path';
import { sum } from '../../../lib/algorithms/collections.js';
import { readTokenizer } from '../../../lib/text/tokenizer/index.js';
import { emptyFolder, type Row, type Run, timePython } from '../harness.js';
import { linesOf, readingStage, writeLines } from '../inputs.js';
import { TimedPipeline } from '../pipelines.js';

/** Both sides train on every third French line. Their vocabularies must cut other lines about as finely. */

export const position = 4;

const PIECES = 32_000;
const TRAINED_EVERY = 3;
const HELD_OUT_EVERY = 30;

export default async function* rows(): AsyncIterable<Row> {
  const french = linesOf('unique');
  const trained = french.filter((_, index) => index % TRAINED_EVERY === 0);
  const heldOut = french.filter((_, index) => index % HELD_OUT_EVERY === 1);
  const lines = writeLines('vocabulary.txt', trained);
  const pipeline = new TimedPipeline('vocabulary', {
    lines: readingStage('vocabulary.jsonl', trained),
    vocabulary: { use: 'train-tokenizer', from: 'lines', pieces: PIECES },
  }).prepare('lines');

  async function workOf(path: string): Promise<Run['work']> {
    const tokenizer = await readTokenizer({ path, name: path, sha256: path });
    return { pieces: tokenizer.size, heldOutTokens: sum(heldOut, (line) => tokenizer.encode(line).length) };
  }

  yield {
    name: 'Training a vocabulary of 32,000',
    peer: 'SentencePiece',
    target: 1,
    async ours(cores) {
      const { report: _, ...usage } = pipeline.time(cores, 'vocabulary');
      return { ...usage, work: await workOf(join(pipeline.path('vocabulary'), 'tokenizer.json')) };
    },
    async theirs(cores) {
      const prefix = join(emptyFolder('peer'), 'pieces');
      const usage = timePython(cores, 'sentencepiece_train', { lines, prefix, pieces: PIECES, cores });
      return { ...usage, work: await workOf(`${prefix}.model`) };
    },
    // Reading a SentencePiece model adds <pad> and <mask> to it.
    tolerance: { pieces: 1e-4, heldOutTokens: 0.05 },
    remark: (ours, theirs) =>
      `${(ours.work.heldOutTokens / theirs.work.heldOutTokens).toFixed(3)} times its tokens on held-out lines`,
  };
}
