import { UsageError } from '../messages/errors.js';
import type { Run } from './runs.js';

/** Refuses to pool or compare runs that did not answer the same questions. */

type Trait = (run: Run) => unknown;

/** Names the stages of two runs that differ in `trait`, if they are known. */
function refuse(runs: readonly Run[], trait: Trait, cause: string, way: string): never {
  const [first, other] = [runs[0].stage, runs.find((run) => trait(run) !== trait(runs[0]))?.stage];
  const example = first && other && first !== other ? `, as in "${first}" and "${other}"` : '';
  throw new UsageError(`${cause}${example}, so they cannot be pooled or compared. ${way}`);
}

function refuseMasks(runs: readonly Run[], trait: Trait): never {
  const way = 'Give every masked-loss the same "seed" and the same text';
  refuse(runs, trait, 'the losses were measured under different masks', way);
}

const vocabularyOf: Trait = ({ vocabulary }) => vocabulary;
const seedOf: Trait = ({ masking }) => masking?.seed;
const sentencesOf: Trait = ({ sentences }) => sentences;

/** `average` lets the runs be on several datasets, as long as both sides have them all. */
export function checkComparable(ours: readonly Run[], theirs: readonly Run[], average = false): void {
  const runs = [...ours, ...theirs];
  const distinct = (of: Trait, among: readonly Run[] = runs): number => new Set(among.map(of)).size;
  if (distinct(vocabularyOf) > 1) {
    const way = 'Train all the models with one tokenizer';
    refuse(runs, vocabularyOf, 'the losses were measured under different vocabularies', way);
  }
  if (distinct(seedOf) > 1) refuseMasks(runs, seedOf);
  const [datasets, ...ofSides] = [runs, ours, theirs].map((side) => distinct(sentencesOf, side));
  const isPaired = ofSides.every((count) => count === 0 || count === datasets);
  if (isPaired && (datasets === 1 || average)) return;
  const [{ masking, split }] = runs;
  if (masking && distinct((run) => run.masking?.documents) < datasets) refuseMasks(runs, sentencesOf);
  refuse(
    runs,
    sentencesOf,
    masking
      ? 'the losses were measured on different documents, or in another order'
      : `the runs were scored on different ${split} sentences or labels`,
    isPaired ? 'For the mean over several datasets, set average: true' : 'Give both sides the same data',
  );
}
