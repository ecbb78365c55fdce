/**
 * The learning rate of an update, counted from 1: a straight line up to `peak` at the end of the warm-up, then down
 * towards 0. fairseq's first update has a rate of 0 and is wasted; here every update moves the weights.
 */
export function learningRateAt(
  step: number,
  { peak, warmup, steps }: { peak: number; warmup: number; steps: number },
): number {
  return step <= warmup ? (peak * step) / warmup : (peak * (steps + 1 - step)) / (steps - warmup);
}
