import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { printable } from '../lib/messages/printable.js';
import { withoutSecrets } from '../lib/messages/secrets.js';
import { inLargestUnit } from '../lib/messages/units.js';
import { Html } from './html.js';

/** The frame that all charts share. Observable Plot draws them as plain SVG, and `style.ts` colours them by class. */

/** About the width of a card on a phone, so that the text keeps its size there. */
export const WIDTH = 340;
const MARGINS = { marginLeft: 52, marginRight: 14, marginBottom: 38 };
const LINE_HEIGHT = 16;
/** In pixels, for the widest of the usual fonts. The text is laid out with no browser to measure it. */
const CHARACTER_WIDTHS = { title: 8.6, plain: 6.6 };

export interface LegendEntry {
  readonly sign: string;
  readonly label: string;
  readonly look: string;
}

export interface Chart {
  /** For a screen reader. */
  readonly description: string;
  readonly title?: string;
  readonly legend?: readonly LegendEntry[];
  /** Of the plotting area. */
  readonly height: number;
  readonly x: Plot.ScaleOptions & { label: string };
  readonly y: Plot.ScaleOptions & { label: string };
  readonly marks: Plot.Markish[];
}

/** 12k for 12,000. */
export function brief(value: number): string {
  const { amount, unit } = inLargestUnit(Math.abs(value), ['', 'k', 'M', 'G', 'T']);
  return `${Math.sign(value) * Number(amount.toPrecision(4))}${unit}`;
}

export function plainText(text: string): string {
  return printable(withoutSecrets(text));
}

/** Breaks after a space or a slash, and inside a word only if it is longer than a line. */
function wrapped(text: string, characterWidth: number, width = WIDTH): string[] {
  const most = Math.floor(width / characterWidth);
  return (text.match(new RegExp(`.{1,${most}}$|.{1,${most - 1}}[ /]|.{1,${most}}`, 'gu')) ?? []).map((line) =>
    line.trim(),
  );
}

interface Caption {
  readonly text: string;
  readonly left: number;
  readonly line: number;
  readonly className: string;
}

/** The title and the legend, on as many lines as they need. */
function captionsOf({ title = '', legend = [] }: Chart): Caption[] {
  const lines = wrapped(plainText(title), CHARACTER_WIDTHS.title);
  const captions = lines.map((text, line) => ({ text, left: 0, line, className: 'title' }));
  let [left, line] = [0, lines.length];
  for (const { sign, label, look } of legend) {
    const text = `${sign} ${plainText(label)}`;
    const width = CHARACTER_WIDTHS.plain * text.length;
    if (left > 0 && left + width > WIDTH) [left, line] = [0, line + 1];
    captions.push({ text, left, line, className: look });
    left += width + 12;
  }
  return captions;
}

export function draw(chart: Chart): Html {
  const captions = captionsOf(chart);
  const marginTop = 12 + LINE_HEIGHT * Math.max(0, ...captions.map(({ line }) => line + 1));
  const placed = captions.map(({ text, left, line, className }) => {
    const offset = { dx: left + 1 - MARGINS.marginLeft, dy: 2 + LINE_HEIGHT * line - marginTop };
    return Plot.text([text], { frameAnchor: 'top-left', ...offset, className });
  });
  const axis = { tickSize: 0, tickPadding: 6, labelAnchor: 'center', labelArrow: 'none' } as const;
  const svg = Plot.plot({
    ...MARGINS,
    marginTop,
    width: WIDTH,
    height: marginTop + chart.height + MARGINS.marginBottom,
    className: 'chart',
    ariaLabel: plainText(chart.description),
    x: { ...axis, ...chart.x, label: plainText(chart.x.label) },
    y: { ...axis, grid: true, ...chart.y, label: plainText(chart.y.label) },
    marks: [placed, chart.marks],
    document: parseHTML('<html></html>').document,
  });
  svg.querySelector('style').remove();
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  svg.setAttribute('role', 'img');
  return new Html(svg.outerHTML);
}
