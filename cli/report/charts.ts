import { sum } from '../../lib/collections.js';
import { BINS_PER_DECADE, edgeOf, type LogBins } from '../../lib/metrics/corpus-profile.js';
import { formatCount, inLargestUnit } from '../../lib/units.js';
import { type Html, html, percentOf } from './html.js';

/** Charts as plain SVG. Their colours come from `style.ts`. */

const WIDTH = 340;
const LINES = { height: 220, left: 42, right: WIDTH - 16, top: 46, bottom: 186 };
const BARS = { height: 112, left: 14, right: WIDTH - 14, top: 4, bottom: 92 };
const TICKS = 4;
const MOST_DOTS = 30;
const LEGEND_CHARACTER = 5.8;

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

interface Scale {
  readonly ticks: number[];
  at(value: number): number;
}

/** Spans the values with round ticks. */
function scaleFor(values: readonly number[], from: number, to: number, leastStep: number): Scale {
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const rough = Math.max(leastStep, (most - least) / TICKS);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
  const first = Math.floor(least / step);
  const count = Math.max(1, Math.ceil(most / step) - first);
  return {
    ticks: Array.from({ length: count + 1 }, (_, tick) => (first + tick) * step),
    at: (value) => Number((from + ((to - from) * (value / step - first)) / count).toFixed(1)),
  };
}

function lineHtml({ look, points }: Line, x: Scale, y: Scale): Html {
  const path = (field: 'y' | 'low' | 'high'): string[] =>
    points.map((point) => `${x.at(point.x)},${y.at(point[field] ?? point.y)}`);
  const band = html`<polygon points="${[...path('low'), ...path('high').reverse()].join(' ')}"/>`;
  const dots = look !== 'reference' && points.length <= MOST_DOTS ? points : [];
  const dot = (point: Point): Html =>
    html`<circle cx="${x.at(point.x)}" cy="${y.at(point.y)}" r="2.5"><title>step ${point.x}: ${point.y.toFixed(2)}</title></circle>`;
  return html`<g class="${look}">${points[0].low !== undefined && band}<polyline points="${path('y').join(' ')}"/>${dots.map(dot)}</g>`;
}

function legend(lines: readonly Line[]): Html[] {
  return lines.map(({ label, look }, at) => {
    const left = 2 + sum(lines.slice(0, at), (line) => 28 + LEGEND_CHARACTER * line.label.length);
    return html`<g class="${look}"><polyline points="${left},29 ${left + 14},29"/></g><text x="${left + 18}" y="33">${label}</text>`;
  });
}

/** Values against steps. At least one line must have a point. */
export function lineChart(title: string, given: readonly Line[]): Html {
  const { height, left, right, top, bottom } = LINES;
  const lines = given.filter(({ points }) => points.length > 0);
  const points = lines.flatMap((line) => line.points);
  const x = scaleFor([0, ...points.map((point) => point.x)], left, right, 1);
  const heights = points.flatMap(({ y, low = y, high = y }) => [y, low, high]);
  const y = scaleFor(heights, bottom, top, 0.01);
  const rule = (tick: number): Html =>
    html`<path class="rule" d="M${left} ${y.at(tick)}H${right}"/><text x="${left - 6}" y="${y.at(tick) + 4}" text-anchor="end">${brief(tick)}</text>`;
  return html`<svg xmlns="http://www.w3.org/2000/svg" class="chart" viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${title}">
    <text class="title" x="2" y="13">${title}</text>${legend(lines)}${y.ticks.map(rule)}
    ${x.ticks.map((tick) => html`<text x="${x.at(tick)}" y="${bottom + 16}" text-anchor="middle">${brief(tick)}</text>`)}
    <text x="${(left + right) / 2}" y="${height - 3}" text-anchor="middle">steps</text>
    ${lines.map((line) => lineHtml(line, x, y))}</svg>`;
}

/** One of several histograms, which all get the same axes. */
export function histogram(bins: LogBins, all: readonly LogBins[], title: string): Html {
  const { height, left, right, top, bottom } = BARS;
  const totalOf = (one: LogBins): number => sum(Object.values(one), (count) => count);
  const used = all.flatMap((one) => Object.keys(one).map(Number));
  const isDecade = (bin: number): boolean => bin % BINS_PER_DECADE === 0;
  let [first, end] = [Math.min(...used), Math.max(...used) + 1];
  while (!isDecade(first)) first--;
  while (!isDecade(end)) end++;
  const tallest = Math.max(...all.flatMap((one) => Object.values(one).map((count) => count / totalOf(one))));
  const width = (right - left) / (end - first);
  const xOf = (bin: number): string => (left + (bin - first) * width).toFixed(1);
  const column = ([bin, count]: [string, number]): Html => {
    const tall = Math.max(1, ((bottom - top) * count) / totalOf(bins) / tallest);
    const range = [0, 1].map((next) => formatCount(Math.ceil(edgeOf(Number(bin) + next)))).join(' to ');
    return html`<rect x="${xOf(Number(bin))}" y="${(bottom - tall).toFixed(1)}" width="${(0.88 * width).toFixed(1)}" height="${tall.toFixed(1)}" rx="1.5"><title>${range}: ${percentOf(count, totalOf(bins))}</title></rect>`;
  };
  const decades = Array.from({ length: end - first + 1 }, (_, at) => first + at).filter(isDecade);
  return html`<svg class="chart" viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${title}">
    <path class="rule" d="M${left} ${bottom}H${right}"/>${Object.entries(bins).map(column)}
    ${decades.map((bin) => html`<text x="${xOf(bin)}" y="${bottom + 16}" text-anchor="middle">${brief(edgeOf(bin))}</text>`)}</svg>`;
}
