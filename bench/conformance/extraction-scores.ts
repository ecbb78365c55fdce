import { createHash } from 'node:crypto';
import { sum } from '../../lib/algorithms/collections.js';

/** The measures of the three benchmarks of main-text extraction, each as its makers define it. */

export interface Answer {
  readonly url: string;
  /** The main text, or else passages that must and must not be in it. */
  readonly text?: string;
  readonly with?: readonly string[];
  readonly without?: readonly string[];
}

export interface Scores {
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
}

export type Scorer = (pages: readonly { answer: Answer; text: string }[]) => Scores;

const SHINGLE_WORDS = 4;

/** A third of the pages, on which the extractor's rules and weights are never tuned. */
export function isHeldOut(url: string): boolean {
  return createHash('sha256').update(url).digest().readUInt32BE() % 3 === 0;
}

const mean = (values: number[]): number => sum(values, Number) / (values.length || 1);
const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];
const spaced = (text: string): string => text.replace(/\s+/g, ' ').trim();

function withF1(precision: number, recall: number): Scores {
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall || 1) };
}

function shinglesOf(text: string): string[] {
  const words = wordsOf(text);
  const length = words.length && Math.max(1, words.length - SHINGLE_WORDS + 1);
  return Array.from({ length }, (_, at) => words.slice(at, at + SHINGLE_WORDS).join(' '));
}

/** The sizes of two bags and of what they share. */
function overlap(found: string[], expected: string[]): { found: number; expected: number; shared: number } {
  const left = new Map<string, number>();
  for (const item of expected) left.set(item, (left.get(item) ?? 0) + 1);
  let shared = 0;
  for (const item of found) {
    const count = left.get(item);
    if (!count) continue;
    left.set(item, count - 1);
    shared++;
  }
  return { found: found.length, expected: expected.length, shared };
}

/** Runs of four words. F1 is that of the mean precision and the mean recall. */
const articles: Scorer = (pages) => {
  const counts = pages.map(({ answer, text }) => overlap(shinglesOf(text), shinglesOf(answer.text ?? '')));
  return withF1(
    mean(counts.filter(({ found }) => found > 0).map(({ shared, found }) => shared / found)),
    mean(counts.filter(({ expected }) => expected > 0).map(({ shared, expected }) => shared / expected)),
  );
};

/** The passages of all pages together. */
const snippets: Scorer = (pages) => {
  const hits = (key: 'with' | 'without'): number =>
    sum(pages, ({ answer, text }) =>
      sum(answer[key] ?? [], (passage) => Number(spaced(text).includes(spaced(passage)))),
    );
  const wanted = sum(pages, ({ answer }) => answer.with?.length ?? 0);
  return withF1(hits('with') / (hits('with') + hits('without') || 1), hits('with') / (wanted || 1));
};

/** Bags of words in lower case. Each of the three figures is a mean over the pages. */
const mixed: Scorer = (pages) => {
  const scores = pages.map(({ answer, text }) => {
    const { found, expected, shared } = overlap(wordsOf(text.toLowerCase()), wordsOf(answer.text?.toLowerCase() ?? ''));
    return found + expected === 0 ? withF1(1, 1) : withF1(shared / (found || 1), shared / (expected || 1));
  });
  const meanOf = (key: keyof Scores): number => mean(scores.map((score) => score[key]));
  return { precision: meanOf('precision'), recall: meanOf('recall'), f1: meanOf('f1') };
};

export const SCORERS: Readonly<Record<string, Scorer>> = { articles, snippets, mixed };
