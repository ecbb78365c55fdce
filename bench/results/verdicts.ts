/** What an interval says of a claim. The rules are stated in docs/paper.md. */

export type Verdict = 'agrees' | 'disagrees' | 'cannot tell';
export type Expectation = 'better' | 'the same';
export type Interval = readonly [low: number, high: number];

/** In points. The bound is ours: the paper gives none. */
const SAME_WITHIN = 1;

export function verdictOn([low, high]: Interval, expected: Expectation): Verdict {
  if (expected === 'better') {
    if (low > 0) return 'agrees';
    return high < 0 ? 'disagrees' : 'cannot tell';
  }
  if (low >= -SAME_WITHIN && high <= SAME_WITHIN) return 'agrees';
  return low > SAME_WITHIN || high < -SAME_WITHIN ? 'disagrees' : 'cannot tell';
}

/** The verdict of more than half of a claim's cells, if none says the opposite. */
export function overall(verdicts: readonly Verdict[]): Verdict {
  const clear = verdicts.filter((verdict) => verdict !== 'cannot tell');
  return clear.length > verdicts.length / 2 && new Set(clear).size === 1 ? clear[0] : 'cannot tell';
}
