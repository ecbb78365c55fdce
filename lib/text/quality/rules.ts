import { lazy } from '../../algorithms/collections.js';
import { Ngrams, repeatedPieces } from './repetition.js';
import { ENGLISH_SPLITTING, FRENCH_SPLITTING } from './splitting.js';
import { characterCount, type TokenCounts, WordSplitter } from './tokens.js';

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

/** The views of a text that rules share. Most are made only if the text gets that far. */
interface Views {
  readonly text: string;
  readonly lines: string[];
  readonly characters: number;
  readonly stopWords: readonly number[];
  paragraphs(): string[];
  filledLines(): string[];
  tokens(): Int32Array;
  counts(): TokenCounts;
  ngrams(): Ngrams;
}

function viewsOf(bytes: Uint8Array, splitter: WordSplitter, stopWords: readonly number[]): Views {
  const written = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  const lines = written.split(/\r?\n/).map((line) => (line.trim() === '' ? '' : line));
  const text = lines.join('\n');
  const tokens = lazy(() => splitter.split(bytes));
  return {
    text,
    lines,
    tokens,
    stopWords,
    characters: characterCount(text),
    paragraphs: lazy(() => text.trim().split(/\n{2,}/)),
    filledLines: lazy(() => lines.filter((line) => line !== '')),
    counts: lazy(() => splitter.count(tokens())),
    ngrams: lazy(() => new Ngrams(tokens(), splitter.characters.values)),
  };
}

type Measure = (views: Views) => number;

function share<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  return items.filter(test).length / items.length;
}

function repeatedShare(pieces: readonly string[]): number {
  return repeatedPieces(pieces).count / pieces.length;
}

function repeatedCharacters(view: 'paragraphs' | 'filledLines'): Measure {
  return (views) => repeatedPieces(views[view]()).characters / views.characters;
}

function ngramShare(kind: 'commonest' | 'repeated', size: number): Measure {
  return ({ ngrams, characters }) => ngrams()[kind](size) / characters;
}

function perToken(pattern: RegExp): Measure {
  return ({ text, tokens }) => (text.match(pattern)?.length ?? 0) / tokens().length;
}

function lineShare(test: (line: string) => boolean): Measure {
  return ({ lines, text }) => share(text.endsWith('\n') ? lines.slice(0, -1) : lines, (line) => test(line.trim()));
}

const punctuatedLines: Measure = ({ filledLines }) =>
  share(filledLines(), (line) => /\p{Sentence_Terminal}$/u.test(line.slice(-2)));
const shortLines: Measure = ({ filledLines }) => share(filledLines(), (line) => characterCount(line) <= SHORT_LINE);
const repeatedText: Measure = ({ filledLines, characters, lines }) =>
  repeatedPieces(filledLines()).characters / (characters - lines.length + 1);
const wordCount: Measure = ({ counts }) => counts().words;
const wordLength: Measure = ({ counts }) => counts().wordCharacters / counts().words;
const lettered: Measure = ({ counts, tokens }) => counts().withLetter / tokens().length;
const distinctStopWords: Measure = ({ tokens, stopWords }) =>
  stopWords.filter((word) => tokens().includes(word)).length;

type Rule = readonly [reason: string, measure: Measure, drops: '>' | '<', french: Threshold, english: Threshold];

const RULES: readonly Rule[] = [
  ['repeated-paragraphs', ({ paragraphs }) => repeatedShare(paragraphs()), '>', 'off', 0.3],
  ['repeated-paragraph-characters', repeatedCharacters('paragraphs'), '>', 'off', 0.2],
  ['repeated-lines', ({ filledLines }) => repeatedShare(filledLines()), '>', 0.264, 0.3],
  ['repeated-line-characters', repeatedCharacters('filledLines'), '>', 'off', 0.2],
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
  ['line-breaks', perToken(/\n/g), '>', 0.185, 0.3],

  ['few-words', wordCount, '<', 50, 50],
  ['many-words', wordCount, '>', 100_000, 100_000],
  ['short-words', wordLength, '<', 2, 3],
  ['long-words', wordLength, '>', 11, 10],
  ['hashes', perToken(/#/g), '>', 0.1, 0.1],
  ['ellipses', perToken(/\.{3}|…/g), '>', 0.1, 0.1],
  ['bullet-lines', lineShare((line) => /^[•-]/.test(line)), '>', 0.9, 0.9],
  ['ellipsis-lines', lineShare((line) => line.endsWith('...') || line.endsWith('…')), '>', 0.3, 0.3],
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

/**
 * Gives the first rule that a text breaks, if any. Make one for each shard. `onMeasures` hears every rule's measure of
 * a text that breaks none.
 */
export function qualityJudge(
  language: QualityLanguage,
  thresholds: Readonly<Partial<Record<string, Threshold>>> = {},
  onMeasures?: (measures: number[]) => void,
): (text: Uint8Array) => string | undefined {
  const splitter = new WordSplitter(LANGUAGES[language].splitting);
  const stopWords = LANGUAGES[language].stopWords.split(' ').map((word) => splitter.tokenOf(word));
  const rules = activeRules(language, thresholds);
  return (text) => {
    const views = viewsOf(text, splitter, stopWords);
    if (views.text.trim() === '') return 'empty';
    const broken = rules.find((rule) => breaks(rule, RULES[rule.index][1](views)));
    if (!broken) onMeasures?.(RULES.map(([, measure]) => measure(views)));
    return broken?.name;
  };
}
