import type { z } from 'zod';
import { sum } from '../../lib/algorithms/collections.js';

/** Lets three thirds be written as 0.333. */
export const SUM_TOLERANCE = 0.0015;

export function summingToOne(shares: readonly number[], context: z.RefinementCtx): void {
  const total = sum(shares, (share) => share);
  if (Math.abs(total - 1) <= SUM_TOLERANCE) return;
  context.addIssue({ code: 'custom', message: `they add up to ${Number(total.toPrecision(6))}, and must add up to 1` });
}
