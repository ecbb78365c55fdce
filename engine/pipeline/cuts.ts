/** What a filter tells the report of its thresholds, so that a user can see what other values would keep. */

export type Comparison = '<' | '<=' | '>' | '>=';

/** One document of a sample, or one of its lines. */
export interface ScoredText {
  readonly row: number;
  /** Where a line lies in its document's text, in bytes. A document has none. */
  readonly span?: readonly [start: number, end: number];
  /** NaN if it has none, in which case the cut cannot decide and the two verdicts below are equal. */
  readonly score: number;
  /** Whether the stage keeps it if its score passes the cut, and if it does not, with every other setting as it is. */
  readonly isKeptIfPasses: boolean;
  readonly isKeptIfFails: boolean;
}

/** A score passes if `score comparison value` holds. */
export interface Cut {
  /** What the user changes to move it, such as `threshold`. */
  readonly setting: string;
  /** What the score is, in words that can label an axis. */
  readonly measure: string;
  readonly unit: 'line' | 'document';
  readonly comparison: Comparison;
  readonly value: number;
  /** Other values worth trying. By default, some percentiles of the scores. */
  readonly alternatives?: readonly number[];
  /** Whether the scores span several powers of ten. */
  readonly isLogarithmic?: boolean;
  readonly texts: readonly ScoredText[];
}

export function passes(score: number, comparison: Comparison, value: number): boolean {
  if (score === value) return comparison.endsWith('=');
  return comparison.startsWith('<') ? score < value : score > value;
}

/** Whether the stage would keep the text with the cut at `value`. */
export function isKeptAt(text: ScoredText, { comparison }: Pick<Cut, 'comparison'>, value: number): boolean {
  return passes(text.score, comparison, value) ? text.isKeptIfPasses : text.isKeptIfFails;
}
