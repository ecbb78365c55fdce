import type { RecordBatch } from 'apache-arrow';
import { bodyColumn, hasColumn, stringAt, textColumn, totalLength } from '../arrow/columns.js';
import type { Detector } from '../text/language/detector.js';

/** What a reader wants to know of some documents, in a size that does not grow with them. */

const UNKNOWN = 'unknown';
const MOST_NAMES = 6;
export const BINS_PER_DECADE = 4;

/** Counts by bin, where bin `n` begins at `edgeOf(n)`. */
export type LogBins = Record<number, number>;
export type Ranking = [name: string, count: number][];

export interface CorpusProfile {
  readonly documents: number;
  readonly textBytes: number;
  readonly lengths: LogBins;
  readonly perplexities: LogBins;
  readonly domains: Ranking;
  readonly languages: Ranking;
  /** How many of the documents `languages` counts. */
  readonly judged: number;
}

export function edgeOf(bin: number): number {
  return 10 ** (bin / BINS_PER_DECADE);
}

function addTo(bins: LogBins, value: number): void {
  const bin = Math.floor(BINS_PER_DECADE * Math.log10(Math.max(1, value)));
  bins[bin] = (bins[bin] ?? 0) + 1;
}

function countIn(counts: Map<string, number>, name: string): void {
  counts.set(name, (counts.get(name) ?? 0) + 1);
}

function commonest(counts: Map<string, number>): Ranking {
  return [...counts].sort(([, first], [, second]) => second - first).slice(0, MOST_NAMES);
}

/** `wanted` indices spread evenly below `count`, or all of them. */
export function spread(count: number, wanted: number): number[] {
  const length = Math.min(count, wanted);
  return Array.from({ length }, (_, at) => Math.floor(((at + 0.5) * count) / length));
}

/** The detector is slow, so it judges only `judgedPerBatch` documents of each batch. */
export function profileOf(batches: Iterable<RecordBatch>, detector: Detector, judgedPerBatch: number): CorpusProfile {
  const profile = { documents: 0, textBytes: 0, lengths: {}, perplexities: {}, judged: 0 };
  const [domains, languages] = [new Map<string, number>(), new Map<string, number>()];
  for (const batch of batches) {
    const [texts, urls] = [bodyColumn(batch), textColumn(batch, 'url')];
    const { values, offsets } = texts;
    profile.documents += batch.numRows;
    profile.textBytes += totalLength(texts);
    for (let row = 0; row < batch.numRows; row++) {
      addTo(profile.lengths, offsets[row + 1] - offsets[row]);
      const host = URL.parse(stringAt(urls, row))?.hostname;
      if (host) countIn(domains, host.replace(/^www\./, ''));
    }
    // A user's files may bring a column of this name, of any type.
    for (const value of hasColumn(batch, 'perplexity') ? (batch.getChild('perplexity') ?? []) : [])
      if (Number.isFinite(value)) addTo(profile.perplexities, value);
    for (const row of spread(batch.numRows, judgedPerBatch)) {
      countIn(languages, detector.labels[detector.detect(values, offsets[row], offsets[row + 1]).label] ?? UNKNOWN);
      profile.judged++;
    }
  }
  return { ...profile, domains: commonest(domains), languages: commonest(languages) };
}
