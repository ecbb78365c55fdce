import { groupBy } from '../algorithms/collections.js';
import { UsageError } from '../messages/errors.js';
import { type Comparison, compare, type Question } from './comparison.js';
import type { Run } from './runs.js';
import { type Judgement, judge } from './verdicts.js';

/** Each corpus against the first, on each evaluation set, as one table of verdicts. */

/** The runs of all the models of one corpus on one evaluation set, by one metric. */
export interface Cell {
  readonly corpus: string;
  readonly set: string;
  readonly runs: readonly Run[];
  /** How many times the models went over the corpus. */
  readonly passes?: number;
  readonly baseline?: number;
}

/** Up to here, text that is repeated does about as much good as new text (Muennighoff et al., 2023). */
const MANY_PASSES = 4;
const ROUNDING = 1e-9;

/** The first corpus has a row on each set too, with no verdict. */
export interface CorpusRow extends Partial<Omit<Judgement, 'reason'>> {
  readonly set: string;
  readonly corpus: string;
  readonly metric: string;
  readonly value: number;
  /** Each pre-trained model's score. */
  readonly values: readonly number[];
  readonly models: number;
  readonly difference?: number;
  readonly sentence?: string;
}

function sentenceFor({ corpus, set }: Cell, first: string, { verdict, reason }: Judgement): string {
  const claim = {
    better: `${corpus} is better than ${first}`,
    worse: `${corpus} is worse than ${first}`,
    same: `${corpus} does as well as ${first}`,
    unclear: `it is unclear whether ${corpus} differs from ${first}`,
  };
  const isClear = verdict === 'better' || verdict === 'worse';
  return `On ${set}, ${claim[verdict]}${isClear ? `, ${reason.replace(/^It is \w+ /, '')}` : `. ${reason}`}`;
}

function scoreRow({ set, corpus }: Cell, metric: string, value: number, scores: Comparison['ours']): CorpusRow {
  return { set, corpus, metric, value, values: scores.map((score) => score.value), models: scores.length };
}

function compareCells(cell: Cell, first: Cell, { margin, fixed }: Question): Comparison {
  try {
    return compare(cell.runs, first.runs, cell.runs[0].metric === 'loss' ? { margin, fixed } : { fixed });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`${cell.corpus} against ${first.corpus}, on ${cell.set}: ${error.message}`);
  }
}

/** What else may be behind a verdict. */
function caveatsFor(cells: readonly Cell[], values: readonly number[]): string {
  const repeated = cells
    .filter(({ passes = 0 }) => passes > MANY_PASSES)
    .map(({ corpus, passes = 0 }) => ` The models went over ${corpus} ${Math.round(passes)} times.`);
  const [{ baseline }] = cells;
  const isTrivial = baseline !== undefined && values.every((value) => value <= baseline + ROUNDING);
  return repeated.join('') + (isTrivial ? ` Neither beats the trivial baseline of ${baseline.toFixed(2)}.` : '');
}

/** Each set has a cell for every corpus, the first corpus first. `margin` is for losses. */
export function corpusTable(cells: readonly Cell[], question: Pick<Question, 'margin' | 'fixed'> = {}): CorpusRow[] {
  const sets = Array.from(groupBy(cells, ({ set }) => set).values(), ([first, ...others]) => ({
    first,
    others: others.map((cell) => ({ cell, comparison: compareCells(cell, first, question) })),
  }));
  const comparisons = sets.flatMap(({ others }) => others.map(({ comparison }) => comparison));
  const judgements = judge(comparisons);
  return sets.flatMap(({ first, others }) => {
    const { metric, against, theirs } = others[0].comparison;
    return [
      scoreRow(first, metric, against, theirs),
      ...others.map(({ cell, comparison }) => {
        const judgement = judgements[comparisons.indexOf(comparison)];
        const { value, ours, difference } = comparison;
        const sentence = sentenceFor(cell, first.corpus, judgement) + caveatsFor([cell, first], [value, against]);
        return { ...scoreRow(cell, metric, value, ours), difference, ...judgement, sentence };
      }),
    ];
  });
}
