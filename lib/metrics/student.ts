/** Student's t distribution, for degrees of freedom that need not be whole. */

const PRECISION = 1e-12;
const MOST_STEPS = 500;
/** Stirling's series has twelve digits from here on. */
const LEAST_FOR_STIRLING = 20;

function logGamma(x: number): number {
  let [large, product] = [x, 1];
  while (large < LEAST_FOR_STIRLING) product *= large++;
  const series = 1 / (12 * large) - 1 / (360 * large ** 3) + 1 / (1260 * large ** 5);
  return (large - 0.5) * Math.log(large) - large + Math.log((2 * Math.PI) / product ** 2) / 2 + series;
}

function logBeta(a: number, b: number): number {
  return logGamma(a) + logGamma(b) - logGamma(a + b);
}

/** The regularised incomplete beta function. Its continued fraction is summed by Lentz's method. */
function incompleteBeta(x: number, a: number, b: number): number {
  if (x <= 0) return 0;
  // The fraction converges quickly only below this point.
  if (x > (a + 1) / (a + b + 2)) return 1 - incompleteBeta(1 - x, b, a);
  let [fraction, above, below] = [1, 1, 0];
  for (let step = 1; step < MOST_STEPS; step++) {
    const half = Math.floor(step / 2);
    const numerator = step % 2 === 1 ? -(a + half) * (a + b + half) : half * (b - half);
    const term = (numerator * x) / ((a + step - 1) * (a + step));
    above = 1 + term / above;
    below = 1 / (1 + term * below);
    fraction *= above * below;
    if (Math.abs(above * below - 1) < PRECISION) break;
  }
  return Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta(a, b)) / (a * fraction);
}

/** The chance of a value at least as far from 0 as `t`, on either side. */
export function twoTails(t: number, freedom: number): number {
  return incompleteBeta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

/** The `t` whose two tails have this chance. They are convex in `t`, so Newton's steps from 0 never overshoot. */
export function criticalT(chance: number, freedom: number): number {
  const peak = Math.exp(-logBeta(freedom / 2, 0.5)) / Math.sqrt(freedom);
  let t = 0;
  for (let step = 0; step < MOST_STEPS; step++) {
    const density = peak * (1 + (t * t) / freedom) ** (-(freedom + 1) / 2);
    const change = (twoTails(t, freedom) - chance) / (2 * density);
    t += change;
    if (change <= t * Math.sqrt(PRECISION)) break;
  }
  return t;
}
