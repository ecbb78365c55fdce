import { frenchStages, peerProgram } from '../../conformance/harness.js';
import { type Row, timeCommand, timeNode, timeProgram } from '../harness.js';
import { LANGUAGE_MODEL, linesOf, writeLines } from '../inputs.js';
import { TimedPipeline } from '../pipelines.js';

/** OSCAR's filter. fastText is given only the lines that are long enough, which our stage must find for itself. */

export const position = 2;

const LEAST_CHARACTERS = 100;
const THRESHOLD = 0.8;

function countFrench(predictions: string): number {
  return [...predictions.matchAll(/^__label__fr (.+)$/gm)].filter(([, score]) => Number(score) > THRESHOLD).length;
}

export default async function* rows(): AsyncIterable<Row> {
  // fastText's reader would end a line at this token.
  const long = linesOf('crawl').filter((line) => [...line].length >= LEAST_CHARACTERS && !line.includes('</s>'));
  const lines = writeLines('long-lines.txt', long);
  yield {
    name: 'Language ID, method',
    peer: 'fastText in C++',
    target: 2.5,
    ours: (cores) => timeNode(cores, 'language', { model: LANGUAGE_MODEL, lines }),
    theirs: (cores) => timeProgram(cores, [peerProgram('fasttext-lines'), LANGUAGE_MODEL, lines]),
  };

  const pipeline = new TimedPipeline('language', frenchStages()).prepare('crawl');
  yield {
    name: 'Language ID, whole stage',
    peer: "fastText's command",
    target: 1.5,
    ours(cores) {
      const { report: _, ...usage } = pipeline.time(cores, 'filtered');
      return { ...usage, work: { keptLines: pipeline.texts('filtered').join('\n').split('\n').length } };
    },
    theirs(cores) {
      const { stdout, ...usage } = timeCommand(cores, [peerProgram('fasttext'), 'predict-prob', LANGUAGE_MODEL, lines]);
      return { ...usage, work: { keptLines: countFrench(stdout) } };
    },
    // The command prints six digits of each probability.
    tolerance: { keptLines: 1e-4 },
  };
}
