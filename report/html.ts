import { escapeUTF8 } from 'entities/escape';
import { printable } from '../lib/messages/printable.js';
import { withoutSecrets } from '../lib/messages/secrets.js';

/** Markup that is safe to put in a page. Only `html` and our own constants make it, so text cannot become markup. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join('');
  return content === false || content === undefined ? '' : escapeUTF8(printable(withoutSecrets(String(content))));
}

/** A template whose values are escaped, unless they are `Html`. An attribute's value must stand in quotes. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, at) => part.replace(/\n\s*/g, '\n') + markupOf(values[at])).join(''));
}

export function percentOf(part: number, whole: number): string {
  const share = whole > 0 ? (100 * part) / whole : 0;
  return `${share.toFixed(share > 0 && share < 10 ? 1 : 0)}%`;
}

export function bar(part: number, whole: number): Html {
  return html`<span class="bar"><span style="width:${percentOf(Math.min(part, whole), whole)}"></span></span>`;
}
