import { type Comparison, type Cut, isKeptAt, type ScoredText } from '../engine/pipeline/cuts.js';
import { sum } from '../lib/algorithms/collections.js';

/** The figures of one cut: how its scores spread, and what other values would keep. */

const BINS = 24;
const MOST_DIGITS = 17;
const OPPOSITES = { '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;
const PERCENTILES = [0.1, 0.25, 0.5, 0.75, 0.9];
/** This share of the scores at either end is put in the outer bars, so that one outlier cannot flatten the chart. */
const OUTLIERS = 0.005;

export interface Bin {
  readonly from: number;
  readonly to: number;
  /** Shares of the texts that have a score: kept, removed by this cut alone, and removed whatever its value. */
  readonly kept: number;
  readonly cut: number;
  readonly otherwise: number;
}

export interface Outcome {
  /** Absent for no cut at all. */
  readonly value?: number;
  /** The shares of the sample that the stage would keep. */
  readonly texts: number;
  readonly bytes: number;
}

function sortedScores({ texts }: Cut): Float64Array {
  return Float64Array.from(texts, ({ score }) => score)
    .filter(Number.isFinite)
    .sort();
}

function percentile(sorted: Float64Array, share: number): number {
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))];
}

export function isDecidedBy({ isKeptIfPasses, isKeptIfFails }: ScoredText): boolean {
  return isKeptIfPasses !== isKeptIfFails;
}

/** A cut is drawn on a logarithmic axis only where its value can lie on one. */
export function isLogarithmic(cut: Cut): boolean {
  return cut.isLogarithmic === true && cut.value >= 1;
}

/** The cut's value is an edge, so that no bar lies on both sides of it. */
export function binsOf(cut: Cut): Bin[] {
  const sorted = sortedScores(cut);
  if (sorted.length === 0) return [];
  const [forth, back] = isLogarithmic(cut)
    ? [(score: number) => Math.log(Math.max(1, score)), Math.exp]
    : [Number, Number];
  const origin = forth(cut.value);
  const low = Math.min(origin, forth(percentile(sorted, OUTLIERS)));
  const high = Math.max(origin, forth(percentile(sorted, 1 - OUTLIERS)));
  const roughWidth = (high - low) / BINS || 1;
  // The lowest score is an edge too, so that no bar of probabilities begins below 0.
  const barsBelow = Math.round((origin - low) / roughWidth);
  const evenWidth = barsBelow > 0 ? (origin - low) / barsBelow : roughWidth;
  // Bars of a fractional width would leave gaps between whole numbers.
  const isWhole = !isLogarithmic(cut) && sorted.every(Number.isInteger);
  const width = isWhole ? Math.ceil(evenWidth) : evenWidth;
  // A score that lies on an outer edge, as a probability of 1 does, must not get a bar of its own beyond that edge.
  const margin = isWhole ? 0 : width / 100;
  const least = low < origin - margin ? low + margin : low;
  const most = high > origin + margin ? high - margin : high;
  const holdsValue = cut.comparison === '>=' || cut.comparison === '<';
  const indexOf = (place: number): number =>
    holdsValue ? Math.floor((place - origin) / width) : Math.ceil((place - origin) / width) - 1;
  const first = Math.min(indexOf(least), -1);
  const counts = Array.from({ length: Math.max(indexOf(most), 0) - first + 1 }, () => [0, 0, 0]);
  for (const text of cut.texts.filter(({ score }) => Number.isFinite(score))) {
    const fate = isKeptAt(text, cut, cut.value) ? 0 : isDecidedBy(text) ? 1 : 2;
    counts[indexOf(Math.max(least, Math.min(most, forth(text.score)))) - first][fate]++;
  }
  return counts.map((ofBin, at) => {
    const [kept, removed, otherwise] = ofBin.map((count) => count / sorted.length);
    const [from, to] = [at, at + 1].map((edge) => back(origin + (first + edge) * width));
    return { from, to, kept, cut: removed, otherwise };
  });
}

/** Scores that lie close together, as times do, need more digits to be told apart. */
function digitsFor(sorted: Float64Array): number {
  const [low, high] = [percentile(sorted, 0.1), percentile(sorted, 0.9)];
  const shared = high > low ? Math.floor(Math.log10(Math.max(-low, high) / (high - low))) : 0;
  return Math.min(MOST_DIGITS, 3 + Math.max(0, shared));
}

/** A score in few digits, but enough to show on which side of the cut it lies. */
export function shownScore(score: number, { value }: Cut): number {
  for (let digits = 4; digits < MOST_DIGITS && !Number.isInteger(score); digits++) {
    const shown = Number(score.toPrecision(digits));
    if (Math.abs(shown - score) <= Math.abs(score - value) / 2) return shown;
  }
  return score;
}

/** The comparison that a kept text meets. A condition may negate the one that it spells. */
export function keepingComparison({ comparison, texts }: Cut): Comparison {
  return texts.find(isDecidedBy)?.isKeptIfFails ? OPPOSITES[comparison] : comparison;
}

function alternativesTo(cut: Cut): readonly number[] {
  if (cut.alternatives) return cut.alternatives;
  const sorted = sortedScores(cut);
  if (sorted.length === 0) return [];
  return PERCENTILES.map((share) => Number(percentile(sorted, share).toPrecision(digitsFor(sorted))));
}

/** By ascending value, with the cut's own among them, and then with no cut. */
export function outcomesOf(cut: Cut, bytesOf: (text: ScoredText) => number): Outcome[] {
  const allBytes = sum(cut.texts, bytesOf);
  const outcome = (isKept: (text: ScoredText) => boolean): Outcome => {
    const kept = cut.texts.filter(isKept);
    return { texts: kept.length / cut.texts.length, bytes: sum(kept, bytesOf) / allBytes };
  };
  const values = [...new Set([cut.value, ...alternativesTo(cut)])].sort((left, right) => left - right);
  return [
    ...values.map((value) => ({ value, ...outcome((text) => isKeptAt(text, cut, value)) })),
    outcome(({ isKeptIfPasses, isKeptIfFails }) => isKeptIfPasses || isKeptIfFails),
  ];
}

/** Of the texts whose fate this cut decides, those on one side of it, from the nearest. */
export function nearestTo(cut: Cut, isKept: boolean): ScoredText[] {
  return cut.texts
    .filter((text) => isDecidedBy(text) && isKeptAt(text, cut, cut.value) === isKept)
    .sort((left, right) => Math.abs(left.score - cut.value) - Math.abs(right.score - cut.value));
}
