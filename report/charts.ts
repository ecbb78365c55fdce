import * as Plot from '@observablehq/plot';
import { sum } from '../lib/algorithms/collections.js';
import { formatCount } from '../lib/messages/units.js';
import { BINS_PER_DECADE, edgeOf, type LogBins } from '../lib/metrics/corpus-profile.js';
import type { Bin } from './cut-figures.js';
import { type Html, percentOf } from './html.js';
import { brief, draw } from './plot.js';

/** Curves and histograms. */

const TICKS = 4;
const MOST_DOTS = 30;
const FATES = [
  { field: 'kept', label: 'kept', look: 'main' },
  { field: 'cut', label: 'removed by this cut', look: 'second' },
  { field: 'otherwise', label: 'removed anyway', look: 'faint' },
] as const;

export interface Point {
  readonly x: number;
  readonly y: number;
  readonly low?: number;
  readonly high?: number;
}

export interface Line {
  /** Lines may share a label, which the legend then has once. */
  readonly label: string;
  readonly look: 'main' | 'second' | 'reference';
  /** By ascending step. */
  readonly points: readonly Point[];
}

function marksOf({ look, points }: Line): Plot.Markish[] {
  const style = { x: 'x', y: 'y', className: look };
  const title = ({ x, y }: Point): string => `${x}: ${y.toFixed(2)}`;
  return [
    points[0].low === undefined
      ? null
      : Plot.areaY(points, { x: 'x', y1: 'low', y2: 'high', fillOpacity: 0.16, className: look }),
    Plot.line(points, { ...style, strokeWidth: 1.7, strokeDasharray: look === 'reference' ? '4 3' : undefined }),
    look === 'reference' || points.length > MOST_DOTS
      ? null
      : Plot.dot(points, { ...style, r: 2.5, fill: 'currentColor', title }),
  ];
}

/** Values against steps or epochs. At least one line must have a point. The legend gives each line's last value. */
export function lineChart(title: string, axes: { x: string; y: string }, given: readonly Line[]): Html {
  const lines = given.filter(({ points }) => points.length > 0);
  const legend = lines
    .filter((line) => lines.find(({ label }) => label === line.label) === line)
    .map(({ label, look, points }) => {
      const isAlone = lines.filter((line) => line.label === label).length === 1;
      const last = isAlone ? `${look === 'reference' ? ' ' : ', ends at '}${points.at(-1)?.y.toFixed(2)}` : '';
      return { sign: look === 'reference' ? '┄' : '━', label: label + last, look };
    });
  const wholeStep = (step: number): string => (Number.isInteger(step) ? brief(step) : '');
  return draw({
    ...{ title, legend, description: title, height: 150 },
    x: { ticks: TICKS, nice: TICKS, tickFormat: wholeStep, zero: true, label: axes.x },
    y: { ticks: TICKS, nice: TICKS, tickFormat: brief, label: axes.y },
    marks: lines.map(marksOf),
  });
}

function shareAxis(unit: string, most: number): Plot.ScaleOptions & { label: string } {
  return { domain: [0, most], ticks: 3, tickFormat: (share) => `${brief(100 * share)}%`, label: `${unit}s` };
}

function sharesOf(bins: LogBins): { bin: number; share: number }[] {
  const total = sum(Object.values(bins), (count) => count);
  return Object.entries(bins).map(([bin, count]) => ({ bin: Number(bin), share: count / total }));
}

/** One of several histograms, which all get the same axes. */
export function histogram(bins: LogBins, all: readonly LogBins[], measure: string, corpus: string): Html {
  const bars = all.flatMap(sharesOf);
  const firstDecade = Math.floor(Math.min(...bars.map(({ bin }) => bin)) / BINS_PER_DECADE);
  const lastDecade = Math.floor(Math.max(...bars.map(({ bin }) => bin)) / BINS_PER_DECADE) + 1;
  const ticks = Array.from({ length: lastDecade - firstDecade + 1 }, (_, at) => (firstDecade + at) * BINS_PER_DECADE);
  const rangeOf = (bin: number): string =>
    [bin, bin + 1].map((edge) => formatCount(Math.ceil(edgeOf(edge)))).join(' to ');
  const own = sharesOf(bins);
  return draw({
    description: `${measure} in ${corpus}`,
    height: 90,
    x: { domain: [ticks[0], ticks.at(-1)], ticks, tickFormat: (bin) => brief(edgeOf(bin)), label: measure },
    y: shareAxis('document', 1.15 * Math.max(...bars.map(({ share }) => share))),
    marks: [
      Plot.rectY(own, {
        x1: 'bin',
        x2: ({ bin }) => bin + 1,
        y: 'share',
        // The rarest values must still show.
        insetTop: -1,
        insetRight: 1,
        title: ({ bin, share }) => `${rangeOf(bin)}: ${percentOf(share, 1)}`,
        className: 'main',
      }),
      // A phone has no mouse to show a bar's title.
      Plot.text(own, {
        x: ({ bin }) => bin + 0.5,
        y: 'share',
        text: ({ share }) => (share < 0.005 ? '' : (100 * share).toFixed(0)),
        dy: -8,
        fontSize: 10,
      }),
    ],
  });
}

export interface ScoreAxis {
  readonly measure: string;
  readonly unit: string;
  readonly value: number;
  readonly isLogarithmic: boolean;
}

/** The scores behind a cut, by what becomes of their texts. */
export function scoreHistogram(bins: readonly Bin[], { measure, unit, value, isLogarithmic }: ScoreAxis): Html {
  const fates = FATES.filter(({ field }) => bins.some((bin) => bin[field] > 0));
  const below = (bin: Bin, count: number): number => sum(fates.slice(0, count), ({ field }) => bin[field]);
  const bars = fates.map(({ field, look }, at) =>
    Plot.rect(
      bins.filter((bin) => bin[field] > 0),
      {
        ...{ x1: 'from', x2: 'to', insetTop: -1, insetRight: 1, className: look },
        y1: (bin) => below(bin, at),
        y2: (bin) => below(bin, at + 1),
      },
    ),
  );
  const domain = [bins[0].from, bins[bins.length - 1].to];
  const inDomain = (steps: number[]): number[] =>
    Array.from({ length: 12 }, (_, power) => steps.map((step) => step * 10 ** power))
      .flat()
      .filter((tick) => tick >= domain[0] && tick <= domain[1]);
  const logTicks = [[1], [1, 2, 5], [1, 1.5, 2, 3, 4, 5, 7]].map(inDomain).find(({ length }) => length >= 3);
  return draw({
    description: `The spread of the ${measure}`,
    height: 140,
    legend: [
      ...fates.map(({ label, look }) => ({ sign: '■', label, look })),
      { sign: '┆', label: `the cut, ${value}`, look: 'ink' },
    ],
    x: {
      domain,
      label: measure,
      tickFormat: brief,
      ...(isLogarithmic && logTicks ? { type: 'log', ticks: logTicks } : { ticks: 5 }),
    },
    y: shareAxis(unit, 1.05 * Math.max(...bins.map((bin) => below(bin, fates.length)))),
    marks: [bars.reverse(), Plot.ruleX([value], { strokeDasharray: '3 3', className: 'ink' })],
  });
}
