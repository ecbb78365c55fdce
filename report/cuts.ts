import type { StageStatus } from '../api/status.js';
import type { Cut, ScoredText } from '../engine/pipeline/cuts.js';
import { bodyColumn } from '../lib/arrow/columns.js';
import { formatCount, plural } from '../lib/messages/units.js';
import { scoreHistogram } from './charts.js';
import {
  binsOf,
  isLogarithmic,
  keepingComparison,
  nearestTo,
  type Outcome,
  outcomesOf,
  shownScore,
} from './cut-figures.js';
import { type Example, passageAt, type Quoter, quotes } from './examples.js';
import type { Evidence, Findings } from './filters.js';
import { bar, type Content, type Html, html } from './html.js';
import { publicMessage } from './privacy.js';

/** A card for each filter, with the evidence on each of its thresholds. */

const PER_SIDE = 2;
const SIGNS = { '<': '<', '<=': '≤', '>': '>', '>=': '≥' };

/** Two values of a threshold often differ by less than a point. */
function finePercent(share: number): string {
  return `${(100 * (share || 0)).toFixed(1)}%`;
}

function outcomeTable(cut: Cut, outcomes: readonly Outcome[]): Html {
  const row = ({ value, texts, bytes }: Outcome): Html =>
    html`<tr class="${value === cut.value ? 'now' : 'ours'}">
      <th scope="row">${value ?? 'no cut'}${value === cut.value && html` <small>now</small>`}</th>
      <td>${finePercent(texts)}</td><td>${finePercent(bytes)}</td><td class="text">${bar(bytes, 1)}</td></tr>`;
  return html`<table class="outcomes"><caption>What the stage would keep</caption>
    <thead><tr><th scope="col">Value</th><th scope="col">${cut.unit === 'line' ? 'Lines' : 'Documents'}</th>
    <th scope="col">Text</th><td></td></tr></thead><tbody>${outcomes.map(row)}</tbody></table>`;
}

function examplesNear(cut: Cut, isKept: boolean, { sample }: Evidence, quoter: Quoter): Example[] {
  const examples = new Map<string, Example>();
  for (const { row, span, score } of nearestTo(cut, isKept)) {
    if (examples.size === PER_SIDE) break;
    const passage = passageAt(sample, row, span);
    if (!(isKept ? quoter.mayQuoteKept(passage) : quoter.mayQuoteDropped(passage))) continue;
    const example = quoter.quote(passage, String(shownScore(score, cut)));
    // A crawl repeats its lines, and a second copy would tell nothing.
    examples.set(example.text, example);
  }
  return [...examples.values()];
}

function cutHtml(cut: Cut, outcomes: readonly Outcome[], isOpen: boolean, evidence: Evidence, quoter: Quoter): Html {
  const { setting, measure, value, unit } = cut;
  const bins = binsOf(cut);
  const [kept, removed] = [true, false].map((isKept) => examplesNear(cut, isKept, evidence, quoter));
  const chart = bins.length > 0 && scoreHistogram(bins, { measure, value, unit, isLogarithmic: isLogarithmic(cut) });
  return html`<details class="cut" ${isOpen && html`open`}><summary><b>${setting}</b>
    <span>${measure} ${SIGNS[keepingComparison(cut)]} ${value}</span>
    <small>alone removes ${finePercent(costOf(cut, outcomes))} of the text</small></summary>
    <div class="evidence">${chart}${outcomeTable(cut, outcomes)}</div>
    <div class="quotes">${quotes('Kept, nearest to the cut', kept)}${quotes('Removed, nearest to the cut', removed)}</div>
    </details>`;
}

/** The share of the text that the stage would keep without this cut, and does not keep with it. */
function costOf({ value }: Cut, outcomes: readonly Outcome[]): number {
  const [withCut, without] = [value, undefined].map((one) => outcomes.find((outcome) => outcome.value === one));
  return (without?.bytes ?? 0) - (withCut?.bytes ?? 0);
}

export function cutsCard({ name, node, report }: StageStatus, { evidence, quoter }: Findings): Content {
  if (!evidence || (evidence.cuts.length === 0 && !evidence.obstacle)) return false;
  const { sample, obstacle } = evidence;
  const { offsets } = bodyColumn(sample);
  const bytesOf = ({ row, span }: ScoredText): number => (span ? span[1] - span[0] : offsets[row + 1] - offsets[row]);
  const cuts = evidence.cuts.map((cut) => ({ cut, outcomes: outcomesOf(cut, bytesOf) }));
  // A stage with many rules shows the costliest first, and folds the others.
  const hasMany = cuts.length > 3;
  if (hasMany) cuts.sort((left, right) => costOf(right.cut, right.outcomes) - costOf(left.cut, left.outcomes));
  const items = cuts.map(({ cut, outcomes }, at) => cutHtml(cut, outcomes, !hasMany || at === 0, evidence, quoter));
  const idle = hasMany ? cuts.filter(({ cut, outcomes }, at) => at > 0 && costOf(cut, outcomes) === 0).length : 0;
  const rowsIn = report?.rowsIn ?? 0;
  const basis =
    sample.numRows < rowsIn
      ? `From a sample of ${formatCount(sample.numRows)} of the ${plural(rowsIn, 'document')} that it read.`
      : `From all the ${plural(rowsIn, 'document')} that it read.`;
  return html`<article class="card cuts"><h3>${name} <small>${node.stage.name}</small></h3>
    <p class="note">${obstacle ? `No scores: ${publicMessage(obstacle, node.origin.folder)}.` : basis}</p>
    ${items.slice(0, items.length - idle)}
    ${idle > 0 && html`<details class="cut"><summary>${plural(idle, 'more rule')} that alone would remove nothing here</summary>${items.slice(-idle)}</details>`}
    </article>`;
}

export const CUTS_NOTE: Html = html`<p class="note">Each table moves one setting and leaves the others as they are.
  Its shares are of the sample that the filter judged again for this page.</p>`;
