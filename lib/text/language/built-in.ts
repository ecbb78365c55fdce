import { lineEnd } from '../lines.js';
import { type Detection, type Detector, UNDETECTED } from './detector.js';
import { isNeighbourOf } from './neighbours.js';
import { LanguageScores } from './scores.js';
import { hasLetters } from './spans.js';

/**
 * The detector that needs no download: the n-grams of the package eld. It scores a text in each of its languages and always names a
 * winner, even for a language that it has never seen. So a winner must also reach the score that its own plain text
 * does, and must not read like a close neighbour. eld reads only the start of a text, so a long one is judged by
 * several excerpts, and a language's probability is its mean over them.
 */

/**
 * eld's languages, in its order, each with the mean score for an n-gram under which a text is more likely to be in another language.
 * The figures were fitted: they lie just under the scores of plain text, and further under where no other language
 * comes near. The conformance check `languages` measures the result. Its Kurdish is Sorani only, hence `ckb`.
 */
// biome-ignore format: a table of 60 figures
const LEAST_SCORES: Readonly<Record<string, number>> = {
  am: 80, ar: 98, az: 66, be: 88, bg: 98, bn: 100, ca: 60, cs: 52, da: 54, de: 58, el: 40, en: 64,
  es: 60, et: 46, eu: 46, fa: 88, fi: 56, fr: 56, gu: 80, he: 52, hi: 130, hr: 54, hu: 46, hy: 50,
  is: 72, it: 66, ja: 40, ka: 80, kn: 80, ko: 30, ckb: 90, lo: 70, lt: 50, lv: 50, ml: 80, mr: 130,
  ms: 76, nl: 64, no: 56, or: 80, pa: 80, pl: 52, pt: 62, ro: 56, ru: 98, sk: 54, sl: 56, sq: 60,
  sr: 94, sv: 52, ta: 80, te: 80, th: 70, tl: 70, tr: 70, uk: 94, ur: 96, vi: 70, yo: 60, zh: 30,
};

export const BUILT_IN_LANGUAGES: readonly string[] = Object.keys(LEAST_SCORES);
const SERBIAN = BUILT_IN_LANGUAGES.indexOf('sr');

const EXCERPT_BYTES = 400;
const BYTES_PER_EXCERPT = 1000;
const MOST_EXCERPTS = 16;
/** Under this length one rare word weighs much, so less is asked of the score. */
const STEADY_BYTES = 100;
/** The leads, over another language and over the least score, that multiply the odds by e. */
const LEAD_UNIT = 1;
const FIT_UNIT = 2;
/** A language that trails by more has no chance worth computing. */
const HOPELESS_LEAD = 12;
/** eld confuses these with others of its own languages, which get their share when the signs rule them out. */
const CONFUSED = ['be', 'bg', 'hi', 'ja', 'mr', 'sr', 'uk'];

const LATIN_WORDS = /[a-z]+/gi;
/** The alphabets from Greek on, then kana, Han and Hangul. */
const OTHER_SCRIPTS = /[\u0370-\u1cff\u1f00-\u1fff\u3040-\ud7ff]+/g;

/** Names and commands in Latin letters would lower the mean score of a text that is mostly in another script. */
function withoutLatinWords(text: string): string {
  const others = text.match(OTHER_SCRIPTS);
  if (!others) return text;
  const bytes = Buffer.from(others.join(''));
  const latinLetters = text.match(LATIN_WORDS)?.join('').length ?? 0;
  return hasLetters(bytes, 0, bytes.length, latinLetters) ? text.replace(LATIN_WORDS, ' ') : text;
}

/**
 * The longest line near `from`, since that is prose and in one language, where menus and headings are neither. Among
 * short lines, as in wrapped text or verse, the excerpt runs on over several.
 */
function excerptNear(bytes: Uint8Array, from: number, end: number): Uint8Array {
  const last = Math.min(end, from + BYTES_PER_EXCERPT);
  let best = from;
  let length = 0;
  for (let start = from; start < last && length < EXCERPT_BYTES; ) {
    const stop = lineEnd(bytes, start, Math.min(end, start + EXCERPT_BYTES));
    if (stop - start > length) [best, length] = [start, stop - start];
    start = stop + 1;
  }
  if (length >= STEADY_BYTES) return bytes.subarray(best, best + length);
  const start = Math.max(from, Math.min(best, end - EXCERPT_BYTES));
  return bytes.subarray(start, Math.min(end, start + EXCERPT_BYTES));
}

/** Adds an excerpt's probabilities to `sums`. It uses up `scores`, from the best down. */
function addExcerpt(text: string, bytes: number, scores: Float64Array, sums: Float64Array): void {
  const odds: [label: number, odds: number][] = [];
  let top = 0;
  let total = 0;
  for (let label = bestOf(scores); scores[label] > 0 && top - scores[label] <= HOPELESS_LEAD; label = bestOf(scores)) {
    const [language, score] = [BUILT_IN_LANGUAGES[label], scores[label]];
    scores[label] = 0;
    const isRuledOut = isNeighbourOf(language, text);
    if (isRuledOut && CONFUSED.includes(language)) continue;
    top ||= score;
    // eld knows Serbian in Cyrillic only, and takes it for Croatian in Latin letters.
    const isSerbian = isRuledOut && language === 'hr';
    const least = LEAST_SCORES[language] * Math.min(1, bytes / STEADY_BYTES) ** 0.25;
    const fit = isRuledOut && !isSerbian ? 0 : 1 / (1 + Math.exp((least - score) / FIT_UNIT));
    const weight = Math.exp((score - top) / LEAD_UNIT);
    odds.push([isSerbian ? SERBIAN : label, weight * fit]);
    total += weight;
  }
  for (const [label, weight] of odds) sums[label] += weight / total;
}

function bestOf(scores: Float64Array): number {
  let best = 0;
  for (let label = 1; label < scores.length; label++) if (scores[label] > scores[best]) best = label;
  return best;
}

export function builtInDetector(): Detector {
  const scores = new LanguageScores();
  const decoder = new TextDecoder();
  const sums = new Float64Array(BUILT_IN_LANGUAGES.length);
  let judged = 0;

  function detect(bytes: Uint8Array, start: number, end: number): Detection {
    const excerpts = Math.min(MOST_EXCERPTS, Math.ceil((end - start) / BYTES_PER_EXCERPT));
    sums.fill(0);
    judged = 0;
    for (let index = 0; index < excerpts; index++) {
      const from = start + Math.floor((index * (end - start)) / excerpts);
      const excerpt = excerptNear(bytes, from, end);
      // eld cuts words at combining accents, which Vietnamese is often written with.
      const text = withoutLatinWords(decoder.decode(excerpt).normalize());
      if (!scores.read(text)) continue;
      addExcerpt(text, excerpt.length, scores.means, sums);
      judged++;
    }
    let label = 0;
    let known = 0;
    for (let other = 0; other < sums.length; other++) {
      known += sums[other];
      if (sums[other] > sums[label]) label = other;
    }
    return sums[label] > judged - known ? { label, probability: probabilityOf(label) } : UNDETECTED;
  }

  function probabilityOf(label: number): number {
    return sums[label] / Math.max(1, judged);
  }

  return { labels: BUILT_IN_LANGUAGES, detect, probabilityOf };
}
