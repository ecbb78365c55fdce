import { formatCount } from '../lib/messages/units.js';
import type { PublishedRow } from '../lib/metrics/published.js';

/** A table of results, before it is given a format. */

export interface Figure {
  readonly value: number;
  readonly text: string;
  /** A 95% interval. */
  readonly interval?: readonly [number, number];
  /** Of the interval's bounds, if not 2. */
  readonly decimals?: number;
  /** Set on a difference whose verdict is `better` or `worse`. */
  readonly isClear?: boolean;
}

export type Cell = Figure | string | undefined;

export interface Row {
  readonly label: string;
  readonly isPublished?: boolean;
  readonly cells: readonly Cell[];
}

export interface Table {
  /** Names its files. */
  readonly name: string;
  readonly title: string;
  readonly note: string;
  /** Of the rows' labels. */
  readonly heading: string;
  readonly columns: readonly string[];
  /** Of each column, for the CSV, whose numbers are bare. */
  readonly units?: readonly (string | undefined)[];
  /** Of all its scores. The CSV has it as a column, so that the others keep their names. */
  readonly unit?: string;
  /** The pipeline and the run that it came from. */
  readonly origin?: string;
  readonly rows: readonly Row[];
  /** Whether the page shows it only on request. */
  readonly isFolded?: boolean;
}

/** In the cell of a stage that is not done. */
export const PENDING = 'not run';

type Given = number | null | undefined;

export function figure(value: Given, format: (value: number) => string): Figure | undefined {
  return typeof value === 'number' ? { value, text: format(value) } : undefined;
}

export function count(value: Given): Figure | undefined {
  return figure(value, formatCount);
}

export function decimal(value: Given, decimals = 2): Figure | undefined {
  return figure(value, (number) => number.toFixed(decimals));
}

/** Four significant digits, for a score or a column of any size. */
export function rounded(value: number): string {
  return Math.abs(value) >= 1000 ? formatCount(Math.round(value)) : String(Number(value.toPrecision(4)));
}

export function signed(value: Given, decimals = 2): Figure | undefined {
  return figure(value, (number) => `${number > 0 ? '+' : ''}${number.toFixed(decimals)}`);
}

/** Puts each of the paper's rows under the first of ours that it goes with. */
export function withPublished(
  ours: readonly Row[],
  published: readonly PublishedRow[],
  goesWith: (label: string, beside: string) => boolean,
  cellsOf: (values: PublishedRow['values']) => Cell[],
): Row[] {
  const under = (row: Row): Row[] =>
    published
      .filter(({ beside }) => ours.find(({ label }) => goesWith(label, beside)) === row)
      .map(({ label, values }) => ({ label, isPublished: true, cells: cellsOf(values) }));
  return ours.flatMap((row) => [row, ...under(row)]);
}
