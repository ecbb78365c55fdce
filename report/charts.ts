import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { sum } from '../lib/algorithms/collections.js';
import { printable } from '../lib/messages/printable.js';
import { withoutSecrets } from '../lib/messages/secrets.js';
import { formatCount, inLargestUnit } from '../lib/messages/units.js';
import { BINS_PER_DECADE, edgeOf, type LogBins } from '../lib/metrics/corpus-profile.js';
import { Html, percentOf } from './html.js';

/** Charts, which Observable Plot draws as plain SVG. Their colours come from the classes in `style.ts`. */

const WIDTH = 340;
const LINE_FRAME = { height: 220, marginLeft: 42, marginRight: 16, marginTop: 50, marginBottom: 34 };
const HISTOGRAM_FRAME = { height: 112, marginLeft: 14, marginRight: 14, marginTop: 4, marginBottom: 20 };
const TICKS = 4;
const MOST_DOTS = 30;
/** In pixels. A legend is laid out with no browser to measure its text. */
const LEGEND_CHARACTER_WIDTH = 5.8;

export interface Point {
  readonly x: number;
  readonly y: number;
  readonly low?: number;
  readonly high?: number;
}

export interface Line {
  readonly label: string;
  readonly look: 'main' | 'second' | 'reference';
  /** By ascending step. */
  readonly points: readonly Point[];
}

/** 12k for 12,000. */
function brief(value: number): string {
  const { amount, unit } = inLargestUnit(value, ['', 'k', 'M', 'G', 'T']);
  return `${Number(amount.toPrecision(4))}${unit}`;
}

function draw(title: string, options: Plot.PlotOptions): Html {
  const svg = Plot.plot({
    ...options,
    width: WIDTH,
    className: 'chart',
    ariaLabel: title,
    document: parseHTML('<html></html>').document,
  });
  svg.querySelector('style').remove();
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  svg.setAttribute('role', 'img');
  return new Html(svg.outerHTML);
}

/** Text above the plotting area, placed in pixels from the chart's corner. */
function caption(text: string, left: number, top: number, className: string): Plot.Markish {
  const offset = { dx: left - LINE_FRAME.marginLeft, dy: top - LINE_FRAME.marginTop };
  return Plot.text([text], { frameAnchor: 'top-left', ...offset, className });
}

function legend(lines: readonly Line[]): Plot.Markish[] {
  const entries = lines.map(({ label, look }) => `${look === 'reference' ? '┄' : '━'} ${label}`);
  const widthOf = (entry: string): number => 16 + LEGEND_CHARACTER_WIDTH * entry.length;
  return entries.map((entry, at) => caption(entry, 2 + sum(entries.slice(0, at), widthOf), 24, lines[at].look));
}

function marksOf({ look, points }: Line): Plot.Markish[] {
  const style = { x: 'x', y: 'y', className: look };
  const title = ({ x, y }: Point): string => `step ${x}: ${y.toFixed(2)}`;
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

/** Values against steps. At least one line must have a point. */
export function lineChart(givenTitle: string, given: readonly Line[]): Html {
  const title = printable(withoutSecrets(givenTitle));
  const lines = given.filter(({ points }) => points.length > 0);
  const axis = { ticks: TICKS, nice: TICKS, tickSize: 0, tickPadding: 6 };
  const wholeStep = (step: number): string => (Number.isInteger(step) ? brief(step) : '');
  return draw(title, {
    ...LINE_FRAME,
    x: { ...axis, tickFormat: wholeStep, zero: true, label: 'steps', labelAnchor: 'center', labelArrow: 'none' },
    y: { ...axis, tickFormat: brief, grid: true, label: null },
    marks: [caption(title, 2, 3, 'title'), legend(lines), lines.map(marksOf)],
  });
}

function sharesOf(bins: LogBins): { bin: number; share: number }[] {
  const total = sum(Object.values(bins), (count) => count);
  return Object.entries(bins).map(([bin, count]) => ({ bin: Number(bin), share: count / total }));
}

/** One of several histograms, which all get the same axes. */
export function histogram(bins: LogBins, all: readonly LogBins[], title: string): Html {
  const bars = all.flatMap(sharesOf);
  const firstDecade = Math.floor(Math.min(...bars.map(({ bin }) => bin)) / BINS_PER_DECADE);
  const lastDecade = Math.floor(Math.max(...bars.map(({ bin }) => bin)) / BINS_PER_DECADE) + 1;
  const ticks = Array.from({ length: lastDecade - firstDecade + 1 }, (_, at) => (firstDecade + at) * BINS_PER_DECADE);
  const rangeOf = (bin: number): string =>
    [bin, bin + 1].map((edge) => formatCount(Math.ceil(edgeOf(edge)))).join(' to ');
  return draw(title, {
    ...HISTOGRAM_FRAME,
    x: {
      domain: [ticks[0], ticks.at(-1)],
      ticks,
      tickFormat: (bin) => brief(edgeOf(bin)),
      tickSize: 0,
      tickPadding: 6,
      label: null,
    },
    y: { domain: [0, Math.max(...bars.map(({ share }) => share))], axis: null },
    marks: [
      Plot.ruleY([0], { strokeOpacity: 0.2 }),
      Plot.rectY(sharesOf(bins), {
        x1: 'bin',
        x2: ({ bin }) => bin + 1,
        y: 'share',
        // The rarest values must still show.
        insetTop: -1,
        insetRight: 1,
        title: ({ bin, share }) => `${rangeOf(bin)}: ${percentOf(share, 1)}`,
        className: 'main',
      }),
    ],
  });
}
