import type { RecordBatch } from 'apache-arrow';
import type { Cut, ScoredText } from '../../engine/pipeline/cuts.js';
import { memoised } from '../../lib/algorithms/collections.js';
import { rowOf, textColumn } from '../../lib/arrow/columns.js';
import type { Detection, Detector } from '../../lib/text/language/detector.js';
import { countLetters } from '../../lib/text/language/spans.js';
import { countCharacters, isBlank, lineEnd } from '../../lib/text/lines.js';

/** The two cuts of `language-filter`, for the report: the probability of the language, and the least length. */

const THRESHOLDS = [0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];
const LENGTHS = [25, 50, 100, 200, 400];

export interface LanguageCuts {
  readonly level: 'line' | 'document';
  readonly languages: readonly string[];
  readonly threshold: number;
  readonly least: number;
  /** Whether a character that is a whole syllable counts for several. */
  readonly countsLetters: boolean;
  /** The score that the filter compares with its threshold, whether that passes, and whether it would at 0. */
  judge(text: Uint8Array): { score: number; passes: boolean; canPass: boolean };
}

/** The filter and its cuts both ask about each text of the sample, and a detector is slow. */
export function remembering(detector: Detector, wanted: readonly number[]): Detector {
  const known = new Map<string, { top: Detection; others: number[] }>();
  let others: number[] = [];
  return {
    labels: detector.labels,
    detect(bytes, start, end) {
      const found = memoised(known, Buffer.from(bytes.subarray(start, end)).toString('latin1'), () => {
        const top = detector.detect(bytes, start, end);
        // The filter asks for other probabilities only when the likeliest language is not wanted.
        return { top, others: wanted.includes(top.label) ? [] : wanted.map((label) => detector.probabilityOf(label)) };
      });
      others = found.others;
      return found.top;
    },
    probabilityOf: (label) => others[wanted.indexOf(label)],
  };
}

function* spansOf(text: Uint8Array): Generator<[number, number]> {
  for (let start = 0; start <= text.length; ) {
    const end = lineEnd(text, start, text.length);
    yield [start, end];
    start = end + 1;
  }
}

export function languageCuts(batch: RecordBatch, settings: LanguageCuts): Cut[] {
  const { level, languages, threshold, least, countsLetters, judge } = settings;
  const texts = textColumn(batch, 'text');
  const [scores, lengths]: ScoredText[][] = [[], []];
  for (let row = 0; row < batch.numRows; row++) {
    const whole = rowOf(texts, row);
    for (const span of level === 'line' ? spansOf(whole) : [undefined]) {
      const text = span ? whole.subarray(...span) : whole;
      if (isBlank(text, 0, text.length)) continue;
      const length = (countsLetters ? countLetters : countCharacters)(text, 0, text.length);
      const [{ score, passes, canPass }, isLong] = [judge(text), length >= least];
      // The filter never shows a short text to its detector, so that text has no place among the scores.
      const isKeptIfPasses = isLong && canPass;
      scores.push({ row, span, score: isLong ? score : Number.NaN, isKeptIfPasses, isKeptIfFails: false });
      lengths.push({ row, span, score: length, isKeptIfPasses: passes, isKeptIfFails: false });
    }
  }
  const byScore: Cut = {
    setting: 'threshold',
    measure: `probability of ${languages.includes('all') ? 'the likeliest language' : languages.join(' or ')}`,
    unit: level,
    comparison: level === 'line' ? '>' : '>=',
    value: threshold,
    alternatives: THRESHOLDS,
    texts: scores,
  };
  const byLength: Cut = {
    setting: 'min-chars',
    measure: 'length in characters',
    unit: level,
    comparison: '>=',
    value: least,
    alternatives: LENGTHS,
    isLogarithmic: true,
    texts: lengths,
  };
  return least > 0 ? [byScore, byLength] : [byScore];
}
