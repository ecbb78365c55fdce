import { sum } from '../../algorithms/collections.js';
import type { LineCounts, TokenCounts } from './meter.js';

/**
 * The rules of Gopher (Rae et al. 2021) and FineWeb (Penedo et al. 2024), measured as datatrove measures them, in
 * FineWeb-2's order. Departures: lines end at LF or CRLF only, and a line of white space is empty.
 */

export type Threshold = number | 'off';
/** By the name of the rule. One that is left out is off. */
export type Thresholds = Readonly<Partial<Record<string, Threshold>>>;

/** What the rules ask of a text. Most of it is counted only if the text gets that far. */
export interface Counts {
  readonly bytes: Buffer;
  readonly lines: LineCounts;
  tokens(): TokenCounts;
  ngramCharacters(size: number): number;
  stopWords(): number;
}

type Measure = (counts: Counts) => number;

const [HASH, THREE_STOPS, ELLIPSIS] = ['#', '...', '…'].map((mark) => Buffer.from(mark));

/** With one for each LF. */
function charactersOf({ lineCharacters, lines }: LineCounts): number {
  return lineCharacters + lines - 1;
}

/** Occurrences do not overlap. */
function occurrences(bytes: Buffer, sought: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(sought); at >= 0; at = bytes.indexOf(sought, at + sought.length)) count++;
  return count;
}

function ratio(part: keyof LineCounts, whole: keyof LineCounts): Measure {
  return ({ lines }) => lines[part] / lines[whole];
}

function characterShare(part: keyof LineCounts): Measure {
  return ({ lines }) => lines[part] / charactersOf(lines);
}

/** Empty lines count too, except one after the last LF. */
function lineShare(part: keyof LineCounts): Measure {
  return ({ lines }) => lines[part] / (lines.lines - lines.endsEmpty);
}

function ngramShare(size: number): Measure {
  return ({ ngramCharacters, lines }) => ngramCharacters(size) / charactersOf(lines);
}

function perToken(...marks: Buffer[]): Measure {
  return ({ bytes, tokens }) => sum(marks, (mark) => occurrences(bytes, mark)) / tokens().tokens;
}

const wordCount: Measure = ({ tokens }) => tokens().words;
const wordLength: Measure = ({ tokens }) => tokens().wordCharacters / tokens().words;

export const COMMONEST_SIZES: readonly number[] = [2, 3, 4];
export const REPEATED_SIZES: readonly number[] = [5, 6, 7, 8, 9, 10];

export interface Rule {
  readonly name: string;
  /** Its place in `RULES`. */
  readonly index: number;
  readonly measure: Measure;
  readonly drops: '>' | '<';
}

type Row = readonly [name: string, measure: Measure, drops: Rule['drops']];

const ROWS: readonly Row[] = [
  ['repeated-paragraphs', ratio('repeatedParagraphs', 'paragraphs'), '>'],
  ['repeated-paragraph-characters', characterShare('repeatedParagraphCharacters'), '>'],
  ['repeated-lines', ratio('repeatedLines', 'filledLines'), '>'],
  ['repeated-line-characters', characterShare('repeatedLineCharacters'), '>'],
  ...COMMONEST_SIZES.map((size): Row => [`top-${size}-gram`, ngramShare(size), '>']),
  ...REPEATED_SIZES.map((size): Row => [`repeated-${size}-grams`, ngramShare(size), '>']),

  ['few-punctuated-lines', ratio('punctuatedLines', 'filledLines'), '<'],
  ['short-lines', ratio('shortLines', 'filledLines'), '>'],
  ['repeated-text', ratio('repeatedLineCharacters', 'lineCharacters'), '>'],
  ['line-breaks', ({ lines, tokens }) => (lines.lines - 1) / tokens().tokens, '>'],

  ['few-words', wordCount, '<'],
  ['many-words', wordCount, '>'],
  ['short-words', wordLength, '<'],
  ['long-words', wordLength, '>'],
  ['hashes', perToken(HASH), '>'],
  ['ellipses', perToken(THREE_STOPS, ELLIPSIS), '>'],
  ['bullet-lines', lineShare('bulletLines'), '>'],
  ['ellipsis-lines', lineShare('ellipsisLines'), '>'],
  ['few-letters', ({ tokens }) => tokens().letteredTokens / tokens().tokens, '<'],
  ['few-stop-words', ({ stopWords }) => stopWords(), '<'],
];

export const RULES: readonly Rule[] = ROWS.map(([name, measure, drops], index) => ({ name, index, measure, drops }));
export const RULE_NAMES: readonly string[] = RULES.map(({ name }) => name);

/** Whether a rule's measure is a share, from 0 to 1. The others are counts, lengths, and LFs for each token. */
export function isShare(rule: string): boolean {
  return !rule.endsWith('-words') && rule !== 'line-breaks';
}

export interface ActiveRule extends Rule {
  readonly threshold: number;
}

/** The rules that are on, in the order in which they are tried. */
export function activeRules(thresholds: Thresholds): ActiveRule[] {
  return RULES.flatMap((rule) => {
    const threshold = thresholds[rule.name] ?? 'off';
    return threshold === 'off' ? [] : { ...rule, threshold };
  });
}

export function breaks({ drops, threshold }: ActiveRule, measure: number): boolean {
  return drops === '>' ? measure > threshold : measure < threshold;
}
