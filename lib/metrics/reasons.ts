import type { Comparison } from './comparison.js';
import type { Judgement } from './verdicts.js';

/** A verdict in plain sentences. */

/** The most seeds that are worth advising. */
export const MOST_SEEDS = 100;

type Figures = Omit<Judgement, 'reason'>;

function amount(value: number, { metric }: Comparison): string {
  const rounded = Number(Math.abs(value).toPrecision(2));
  return `${rounded} ${metric === 'loss' ? 'of loss' : rounded === 1 ? 'point' : 'points'}`;
}

function itemOf({ metric }: Comparison): string {
  return metric === 'loss' ? 'document' : 'sentence';
}

function whyNoInterval(comparison: Comparison, { detectable = 0, seeds_needed: seeds }: Figures): string {
  const { lacks } = comparison;
  const item = itemOf(comparison);
  if (lacks === 'sentences') return `A single ${item} cannot show a difference. Score on more ${item}s.`;
  const [single, training, make] =
    lacks === 'models'
      ? ['pre-trained model', 'pre-training', 'Pre-train']
      : ['run of a model', 'fine-tuning', 'Fine-tune'];
  const noise = detectable > 0 ? `, and the ${item}s alone may hide ${amount(detectable, comparison)}` : '';
  return (
    `A side has only one ${single}, so a difference of any size may be the luck of ${training}${noise}. ` +
    `${make} with at least ${seeds} seeds a side, or set fixed: ${lacks} if the question is about these very ${lacks}.`
  );
}

function whyUnclear(comparison: Comparison, figures: Figures, tests: number): string {
  const { difference_low: low = 0, difference_high: high = 0, detectable = 0, seeds_needed: needed } = figures;
  const { margin, seeds } = comparison;
  const isClearAlone = low > 0 || high < 0 || (low > -margin && high < margin);
  const cause =
    isClearAlone && tests > 1
      ? `It would be clear alone, but not as one of ${tests} comparisons.`
      : `There may be no difference, or one above the margin of ${amount(margin, comparison)}.`;
  const items = `${itemOf(comparison)}s`;
  let way = `It would take more ${items} to settle it.`;
  if (seeds) way = `Even ${MOST_SEEDS} seeds a side would hardly settle it. Try a wider margin, or more ${items}.`;
  if (seeds && needed) way = `About ${needed} ${seeds.of} seeds a side would settle it.`;
  return `${cause} This design can find a difference of ${amount(detectable, comparison)} or more. ${way}`;
}

/** `tests` is the number of comparisons that the verdict was corrected for. */
export function reasonFor(comparison: Comparison, figures: Figures, tests: number): string {
  const { verdict } = figures;
  if (comparison.lacks) return whyNoInterval(comparison, figures);
  if (verdict === 'unclear') return whyUnclear(comparison, figures, tests);
  if (verdict === 'same') return `Any difference is below ${amount(comparison.margin, comparison)}.`;
  return `It is ${verdict} by about ${amount(comparison.difference, comparison)}.`;
}
