import { oneLine, printable } from '../messages/printable.js';

/** A name or a value as a code span, in which it stays text. */
export function codeSpan(value: unknown): string {
  const text = oneLine(printable(typeof value === 'string' ? value : JSON.stringify(value)));
  const fence = '`'.repeat(1 + Math.max(0, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length)));
  return fence.length > 1 || text === '' ? `${fence} ${text} ${fence}` : `\`${text}\``;
}

export function tableRow(cells: readonly (string | number | undefined)[]): string {
  return `| ${cells.map((cell) => String(cell ?? '').replaceAll('|', '\\|')).join(' | ')} |`;
}
