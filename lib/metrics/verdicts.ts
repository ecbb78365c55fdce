import type { Comparison } from './comparison.js';
import { MOST_SEEDS, reasonFor } from './reasons.js';
import { criticalT, twoTails } from './student.js';
import type { Variance } from './variance.js';

/** What a table of comparisons shows. Its verdicts are corrected for their number, by Holm's method. */

export type Verdict = 'better' | 'worse' | 'same' | 'unclear';

/** How often a table with no true difference may have one that is called clear. */
export const RISK = 0.05;
/** How often a difference must be found, to count as one that a design can find. */
const POWER = 0.8;
/** The fewest seeds that are worth advising: two give an interval, but a very wide one. */
const FEWEST_USEFUL_SEEDS = 3;

/** The names are those of `score`'s columns. The figures are absent where the design gives no interval. */
export interface Judgement {
  readonly difference_low?: number;
  readonly difference_high?: number;
  readonly p_value?: number;
  readonly p_adjusted?: number;
  readonly verdict: Verdict;
  /** The smallest difference that the design would find four times in five. */
  readonly detectable?: number;
  /** For `unclear`: about how many seeds a side would settle it, if any number would. */
  readonly seeds_needed?: number;
  readonly reason: string;
}

/** Adjusts p-values for their number. One that is absent is no test, and does not count. */
export function holm(values: readonly (number | undefined)[]): (number | undefined)[] {
  const tests = values.flatMap((p, at) => (p === undefined ? [] : { p, at })).sort((one, other) => one.p - other.p);
  const adjusted: (number | undefined)[] = values.map(() => undefined);
  let highest = 0;
  for (const [rank, { p, at }] of tests.entries()) {
    highest = Math.max(highest, Math.min(1, (tests.length - rank) * p));
    adjusted[at] = highest;
  }
  return adjusted;
}

type Spread = Pick<Variance, 'total' | 'freedom'>;

function errorOf({ leastError }: Comparison, { total }: Spread): number {
  return Math.max(leastError, Math.sqrt(total));
}

/** The two-sided p-value of a distance, which is 1 unless that is above 0. */
function chanceOf(distance: number, comparison: Comparison): number | undefined {
  const { lacks, variance } = comparison;
  if (lacks) return undefined;
  return distance > 0 ? twoTails(distance / errorOf(comparison, variance), variance.freedom) : 1;
}

function detectableWith(spread: Spread, comparison: Comparison, tests: number): number {
  const errors = criticalT(RISK / tests, spread.freedom) + criticalT(2 * (1 - POWER), spread.freedom);
  return errors * errorOf(comparison, spread);
}

/** Supposes that the difference is as it was measured, and asks for enough to tell it from 0, or from the margin. */
function seedsNeeded(comparison: Comparison, tests: number): number | undefined {
  const { seeds, difference, margin, variance } = comparison;
  const distance = Math.max(Math.abs(difference), margin - Math.abs(difference));
  const isEnough = (count: number): boolean => detectableWith(variance.with(count), comparison, tests) <= distance;
  if (!seeds || !isEnough(MOST_SEEDS)) return undefined;
  let [tooFew, enough] = [seeds.count, Math.max(MOST_SEEDS, seeds.count + 1)];
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    if (isEnough(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}

function unjudged(comparison: Comparison): Judgement {
  const { lacks, variance } = comparison;
  if (lacks === 'sentences') return { verdict: 'unclear', reason: reasonFor(comparison, { verdict: 'unclear' }, 1) };
  const figures = { verdict: 'unclear', seeds_needed: FEWEST_USEFUL_SEEDS } as const;
  return {
    ...figures,
    reason: reasonFor(comparison, { ...figures, detectable: detectableWith(variance, comparison, 1) }, 1),
  };
}

/** A judgement for each comparison of one table. `better` means that the first side beats the second. */
export function judge(comparisons: readonly Comparison[]): Judgement[] {
  const chances = comparisons.map((one) => chanceOf(Math.abs(one.difference), one));
  const adjusted = holm(chances);
  // Before the correction, this is below the risk exactly where the interval lies within the margin.
  const withinMargin = holm(comparisons.map((one) => chanceOf(one.margin - Math.abs(one.difference), one)));
  const tests = comparisons.filter(({ lacks }) => !lacks).length;
  return comparisons.map((comparison, at) => {
    const { lacks, metric, difference, variance } = comparison;
    if (lacks) return unjudged(comparison);
    const isGain = metric === 'loss' ? difference < 0 : difference > 0;
    let verdict: Verdict = 'unclear';
    if ((adjusted[at] as number) < RISK) verdict = isGain ? 'better' : 'worse';
    else if ((withinMargin[at] as number) < RISK) verdict = 'same';
    const reach = criticalT(RISK, variance.freedom) * errorOf(comparison, variance);
    const figures = {
      difference_low: difference - reach,
      difference_high: difference + reach,
      p_value: chances[at],
      p_adjusted: adjusted[at],
      verdict,
      detectable: detectableWith(variance, comparison, tests),
      seeds_needed: verdict === 'unclear' ? seedsNeeded(comparison, tests) : undefined,
    };
    return { ...figures, reason: reasonFor(comparison, figures, tests) };
  });
}
