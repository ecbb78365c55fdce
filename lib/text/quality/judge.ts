import { lazy, memoised, sum } from '../../algorithms/collections.js';
import { TextMeter } from './meter.js';
import { activeRules, breaks, type Counts, RULES } from './rules.js';
import type { QualitySettings } from './settings.js';
import type { Splitting } from './splitting.js';
import { splittingOf } from './splittings.js';

const meters = new Map<Splitting, TextMeter>();

function countsOf(text: Uint8Array, meter: TextMeter, stopWords: readonly Buffer[]): Counts {
  const tokens = lazy(() => meter.countTokens());
  const ngrams = lazy(() => {
    tokens();
    return meter.countNgrams();
  });
  return {
    bytes: Buffer.from(text.buffer, text.byteOffset, text.length),
    lines: meter.countLines(text),
    tokens,
    ngramCharacters: (size) => ngrams()(size),
    stopWords() {
      tokens();
      return sum(stopWords, (word) => Number(meter.hasToken(word)));
    },
  };
}

/**
 * Gives the first rule that a text breaks, if any. `language` decides how words are found. `onMeasures` hears every
 * rule's measure of a text that breaks none.
 */
export function qualityJudge(
  language: string | undefined,
  settings: Pick<QualitySettings, 'thresholds' | 'stopWords'>,
  onMeasures?: (measures: number[]) => void,
): (text: Uint8Array) => string | undefined {
  const splitting = splittingOf(language);
  const meter = memoised(meters, splitting, () => new TextMeter(splitting));
  const stopWords = [...new Set(settings.stopWords)].map((word) => Buffer.from(word));
  const rules = activeRules(settings.thresholds);
  return (text) => {
    const counts = countsOf(text, meter, stopWords);
    if (counts.lines.filledLines === 0) return 'empty';
    const broken = rules.find((rule) => breaks(rule, rule.measure(counts)));
    if (!broken) onMeasures?.(RULES.map(({ measure }) => measure(counts)));
    return broken?.name;
  };
}
