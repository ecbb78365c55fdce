import { lazy, sum } from '../../algorithms/collections.js';
import {
  endingOf,
  type Line,
  linesOf,
  occurrences,
  type Repeats,
  repeatedLines,
  textOf,
  trimmedEnd,
  trimmedStart,
} from './lines.js';
import { Ngrams, repeatedPieces } from './repetition.js';
import { ENGLISH_SPLITTING, FRENCH_SPLITTING } from './splitting.js';
import { type TokenCounts, WordSplitter } from './tokens.js';

/**
 * The rules of Gopher (Rae et al. 2021) and FineWeb (Penedo et al. 2024), measured as datatrove measures them, in
 * FineWeb-2's order. The French thresholds are FineWeb-2's. Departures: lines end at LF or CRLF only,
 * and a line of white space is empty.
 */

export const QUALITY_LANGUAGES = ['fr', 'en'] as const;
export type QualityLanguage = (typeof QUALITY_LANGUAGES)[number];
export type Threshold = number | 'off';

const LANGUAGES = {
  fr: { splitting: FRENCH_SPLITTING, stopWords: "de la le et à en l' des du les est d' un une il dans par au" },
  en: { splitting: ENGLISH_SPLITTING, stopWords: 'the be to of and that have with' },
};
const SHORT_LINE = 30;
const [HASH, THREE_STOPS, ELLIPSIS] = ['#', '...', '…'].map((mark) => Buffer.from(mark));
/** A splitter that has met this many distinct tokens makes way for a new one, which bounds its memory. */
const MOST_TOKENS = 300_000;

/** The views of a text that rules share. Most are made only if the text gets that far. */
interface Views {
  readonly bytes: Buffer;
  readonly lines: Line[];
  readonly filledLines: Line[];
  readonly characters: number;
  readonly stopWords: readonly number[];
  paragraphs(): string[];
  lineRepeats(): Repeats;
  paragraphRepeats(): Repeats;
  tokens(): Int32Array;
  counts(): TokenCounts;
  ngrams(): Ngrams;
}

function viewsOf(text: Uint8Array, splitter: WordSplitter, ngrams: Ngrams, stopWords: readonly number[]): Views {
  const bytes = Buffer.from(text.buffer, text.byteOffset, text.length);
  const lines = linesOf(bytes);
  const filledLines = lines.filter(({ characters }) => characters > 0);
  const tokens = lazy(() => splitter.split(bytes));
  const written = (): string => lines.map((line) => textOf(bytes, line)).join('\n');
  const paragraphs = lazy(() =>
    written()
      .trim()
      .split(/\n{2,}/),
  );
  return {
    ...{ bytes, lines, filledLines, tokens, stopWords, paragraphs },
    characters: sum(filledLines, ({ characters }) => characters) + lines.length - 1,
    lineRepeats: lazy(() => repeatedLines(bytes, filledLines)),
    paragraphRepeats: lazy(() => repeatedPieces(paragraphs())),
    counts: lazy(() => splitter.count(tokens())),
    ngrams: lazy(() => ngrams.read(tokens(), splitter.characters.values)),
  };
}

type Measure = (views: Views) => number;

function share<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  return items.filter(test).length / items.length;
}

function repeatedCharacters(view: 'paragraphRepeats' | 'lineRepeats'): Measure {
  return (views) => views[view]().characters / views.characters;
}

function ngramShare(kind: 'commonest' | 'repeated', size: number): Measure {
  return ({ ngrams, characters }) => ngrams()[kind](size) / characters;
}

function perToken(...marks: Buffer[]): Measure {
  return ({ bytes, tokens }) => sum(marks, (mark) => occurrences(bytes, mark)) / tokens().length;
}

function lineShare(edgeOf: (bytes: Buffer, line: Line) => string, pattern: RegExp): Measure {
  return ({ bytes, lines }) =>
    share(lines.at(-1)?.characters === 0 ? lines.slice(0, -1) : lines, (line) => pattern.test(edgeOf(bytes, line)));
}

const punctuatedLines: Measure = ({ bytes, filledLines }) =>
  share(filledLines, (line) => /\p{Sentence_Terminal}$/u.test(endingOf(bytes, line)));
const shortLines: Measure = ({ filledLines }) => share(filledLines, ({ characters }) => characters <= SHORT_LINE);
const repeatedText: Measure = ({ lineRepeats, characters, lines }) =>
  lineRepeats().characters / (characters - lines.length + 1);
const wordCount: Measure = ({ counts }) => counts().words;
const wordLength: Measure = ({ counts }) => counts().wordCharacters / counts().words;
const lettered: Measure = ({ counts, tokens }) => counts().withLetter / tokens().length;
const distinctStopWords: Measure = ({ tokens, stopWords }) =>
  stopWords.filter((word) => tokens().includes(word)).length;

type Rule = readonly [reason: string, measure: Measure, drops: '>' | '<', french: Threshold, english: Threshold];

const RULES: readonly Rule[] = [
  [
    'repeated-paragraphs',
    ({ paragraphRepeats, paragraphs }) => paragraphRepeats().count / paragraphs().length,
    '>',
    'off',
    0.3,
  ],
  ['repeated-paragraph-characters', repeatedCharacters('paragraphRepeats'), '>', 'off', 0.2],
  ['repeated-lines', ({ lineRepeats, filledLines }) => lineRepeats().count / filledLines.length, '>', 0.264, 0.3],
  ['repeated-line-characters', repeatedCharacters('lineRepeats'), '>', 'off', 0.2],
  ['top-2-gram', ngramShare('commonest', 2), '>', 0.161, 0.2],
  ['top-3-gram', ngramShare('commonest', 3), '>', 0.149, 0.18],
  ['top-4-gram', ngramShare('commonest', 4), '>', 0.134, 0.16],
  ['repeated-5-grams', ngramShare('repeated', 5), '>', 0.15, 0.15],
  ['repeated-6-grams', ngramShare('repeated', 6), '>', 0.141, 0.14],
  ['repeated-7-grams', ngramShare('repeated', 7), '>', 0.131, 0.13],
  ['repeated-8-grams', ngramShare('repeated', 8), '>', 0.121, 0.12],
  ['repeated-9-grams', ngramShare('repeated', 9), '>', 0.111, 0.11],
  ['repeated-10-grams', ngramShare('repeated', 10), '>', 0.1, 0.1],

  ['few-punctuated-lines', punctuatedLines, '<', 0.1, 0.12],
  ['short-lines', shortLines, '>', 'off', 0.67],
  ['repeated-text', repeatedText, '>', 0.1, 0.01],
  ['line-breaks', ({ lines, tokens }) => (lines.length - 1) / tokens().length, '>', 0.185, 0.3],

  ['few-words', wordCount, '<', 50, 50],
  ['many-words', wordCount, '>', 100_000, 100_000],
  ['short-words', wordLength, '<', 2, 3],
  ['long-words', wordLength, '>', 11, 10],
  ['hashes', perToken(HASH), '>', 0.1, 0.1],
  ['ellipses', perToken(THREE_STOPS, ELLIPSIS), '>', 0.1, 0.1],
  ['bullet-lines', lineShare(trimmedStart, /^[•-]/), '>', 0.9, 0.9],
  ['ellipsis-lines', lineShare(trimmedEnd, /(?:\.{3}|…)$/), '>', 0.3, 0.3],
  ['few-letters', lettered, '<', 0.812, 0.8],
  ['few-stop-words', distinctStopWords, '<', 2, 2],
];

export const RULE_NAMES = RULES.map(([reason]) => reason);

/** Whether a rule's measure is a share, from 0 to 1. The others are counts, lengths, and LFs for each token. */
export function isShare(rule: string): boolean {
  return !rule.endsWith('-words') && rule !== 'line-breaks';
}

export interface ActiveRule {
  readonly name: string;
  /** Its place in `RULE_NAMES`. */
  readonly index: number;
  readonly drops: '>' | '<';
  readonly threshold: number;
}

/** The rules that are on, in the order in which they are tried. */
export function activeRules(
  language: QualityLanguage,
  thresholds: Readonly<Partial<Record<string, Threshold>>>,
): ActiveRule[] {
  return RULES.flatMap(([name, , drops, french, english], index) => {
    const threshold = thresholds[name] ?? (language === 'fr' ? french : english);
    return threshold === 'off' ? [] : { name, index, drops, threshold };
  });
}

export function breaks({ drops, threshold }: ActiveRule, measure: number): boolean {
  return drops === '>' ? measure > threshold : measure < threshold;
}

const splitters = new Map<QualityLanguage, WordSplitter>();

/** Most of a shard's words were in the shards before it, so a worker keeps what it has learnt. */
function splitterFor(language: QualityLanguage): WordSplitter {
  const known = splitters.get(language);
  const splitter = known && known.texts.length < MOST_TOKENS ? known : new WordSplitter(LANGUAGES[language].splitting);
  splitters.set(language, splitter);
  return splitter;
}

/**
 * Gives the first rule that a text breaks, if any. Make one for each shard. `onMeasures` hears every rule's measure of
 * a text that breaks none.
 */
export function qualityJudge(
  language: QualityLanguage,
  thresholds: Readonly<Partial<Record<string, Threshold>>> = {},
  onMeasures?: (measures: number[]) => void,
): (text: Uint8Array) => string | undefined {
  const [splitter, ngrams] = [splitterFor(language), new Ngrams()];
  const stopWords = LANGUAGES[language].stopWords.split(' ').map((word) => splitter.tokenOf(word));
  const rules = activeRules(language, thresholds);
  return (text) => {
    const views = viewsOf(text, splitter, ngrams, stopWords);
    if (views.filledLines.length === 0) return 'empty';
    const broken = rules.find((rule) => breaks(rule, RULES[rule.index][1](views)));
    if (!broken) onMeasures?.(RULES.map(([, measure]) => measure(views)));
    return broken?.name;
  };
}
