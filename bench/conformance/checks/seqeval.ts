import { atLeast, atMost, python, type Row } from '../harness.js';
import { tunedModels } from '../tuned.js';

/** Our span F1 against seqeval's, on a weak tagger's predictions, which are full of stray tags. */
export default async function* check(): AsyncIterable<Row> {
  const project = await tunedModels();
  const [{ value }] = await project.cat('finder-score');
  const theirs = python<number>('seqeval', await project.cat('finder'));
  yield atLeast('seqeval: an F1 high enough to compare', theirs, 10);
  yield atMost(`seqeval: difference from our F1 of ${value.toFixed(2)}`, Math.abs(value - theirs), 1e-9);
}
