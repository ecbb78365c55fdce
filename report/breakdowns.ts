import type { StageOutline } from '../api/status.js';
import type { Counts } from '../engine/store/record.js';
import { sum } from '../lib/algorithms/collections.js';
import { formatBytes, formatCount, plural } from '../lib/messages/units.js';
import { bar, type Content, type Html, html, percentOf } from './html.js';
import { publicMessage } from './privacy.js';
import type { Removal } from './removals.js';

/** The lists under a step of the funnel: what it removed, and whatever else it counted. */

const MOST_ROWS = 12;
const MOST_REASONS = 30;

function list(title: string, rows: readonly Html[], left: number, className = ''): Content {
  return (
    rows.length > 0 &&
    html`<div class="${className}"><h4>${title}</h4><ul class="breakdown">${rows}</ul>
      ${left > 0 && html`<p class="note">and ${formatCount(left)} more</p>`}</div>`
  );
}

function row(name: Content, amount: Content, part?: number, whole = 0): Html {
  const share = part !== undefined &&
    whole > 0 && [html`<b>${percentOf(Math.min(part, whole), whole)}</b>`, bar(part, whole)];
  return html`<li><span>${name}</span><span>${amount}</span>${share}</li>`;
}

/** `input` is what the stage read. A source has none, so its drops have no shares. */
export function removalList(
  removals: readonly Removal[],
  input: { readonly documents: number; readonly bytes: number },
  meanings: Readonly<Record<string, string>>,
  { origin }: StageOutline,
): Content {
  const nameOf = (reason: string): Html => html`<b>${publicMessage(reason, origin.folder)}</b>`;
  const bySize = removals.filter(({ isEmptied }) => !isEmptied);
  const sized = bySize.slice(0, MOST_REASONS).map(({ reason, unit, count, bytes, isExact }) => {
    const meaning = Object.hasOwn(meanings, reason) && html` <small>${meanings[reason]}</small>`;
    const size = bytes !== undefined && `, ${isExact ? '' : '≈ '}${formatBytes(bytes)}`;
    return row([nameOf(reason), meaning], [plural(count, unit), size], bytes, input.bytes);
  });
  const emptied = removals
    .filter(({ isEmptied }) => isEmptied)
    .map(({ reason, count }) => row(nameOf(reason), plural(count, 'document'), count, input.documents));
  const hasShares = input.bytes > 0 && bySize.some(({ bytes }) => bytes !== undefined);
  return [
    list(
      hasShares ? 'removed, as a share of the text that it read' : 'removed',
      sized,
      bySize.length - sized.length,
      'text',
    ),
    list('documents left with no line, as a share of those that it read', emptied, 0, 'counts'),
  ];
}

export function countList(title: string, counts: Counts, { origin }: StageOutline): Content {
  const largest = Object.entries(counts).sort(([, first], [, second]) => second - first);
  const total = largest.length > 1 ? sum(largest, ([, count]) => count) : 0;
  const format = title.startsWith('bytes') ? formatBytes : formatCount;
  const rows = largest
    .slice(0, MOST_ROWS)
    .map(([name, count]) => row(publicMessage(name, origin.folder), format(count), count, total));
  return list(
    publicMessage(title, origin.folder),
    rows,
    largest.length - rows.length,
    format === formatBytes ? 'counts text' : 'counts',
  );
}
