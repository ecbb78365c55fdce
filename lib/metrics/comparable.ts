import { UsageError } from '../messages/errors.js';
import type { Run } from './runs.js';

/** Refuses to pool or compare runs that did not answer the same questions. */

function refuse(cause: string, way: string): never {
  throw new UsageError(`${cause}, so they cannot be pooled or compared. ${way}`);
}

function refuseMasks(): never {
  refuse('the losses were measured under different masks', 'Give every masked-loss the same "seed" and the same text');
}

/** `average` lets the runs be on several datasets, as long as both sides have them all. */
export function checkComparable(ours: readonly Run[], theirs: readonly Run[], average = false): void {
  const runs = [...ours, ...theirs];
  const distinct = (of: (run: Run) => unknown, among: readonly Run[] = runs): number => new Set(among.map(of)).size;
  if (distinct(({ vocabulary }) => vocabulary) > 1) {
    refuse('the losses were measured under different vocabularies', 'Train all the models with one tokenizer');
  }
  if (distinct(({ masking }) => masking?.seed) > 1) refuseMasks();
  const [datasets, ...ofSides] = [runs, ours, theirs].map((side) => distinct(({ sentences }) => sentences, side));
  const isPaired = ofSides.every((count) => count === 0 || count === datasets);
  if (isPaired && (datasets === 1 || average)) return;
  const [{ masking, split }] = runs;
  if (masking && distinct((run) => run.masking?.documents) < datasets) refuseMasks();
  refuse(
    masking
      ? 'the losses were measured on different documents, or in another order'
      : `the runs were scored on different ${split} sentences or labels`,
    isPaired ? 'For the mean over several datasets, set average: true' : 'Give both sides the same data',
  );
}
