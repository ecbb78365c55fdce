import { printable } from '../lib/messages/printable.js';
import { withoutSecrets } from '../lib/messages/secrets.js';

export { oneLine } from '../lib/messages/printable.js';

/** For `JSON.stringify`, which refuses the integers of a 64-bit column. */
export function jsonCell(_: string, value: unknown): unknown {
  if (typeof value !== 'bigint') return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

/** A result, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** Progress or a problem, on standard error. */
export function tell(text: string): void {
  process.stderr.write(`${printable(withoutSecrets(text))}\n`);
}

/** Aligned columns under a header. Those named in `numeric` are set to the right. */
export function table(
  header: readonly string[],
  rows: readonly (readonly string[])[],
  numeric: readonly string[] = [],
): string {
  const widths = header.map((title, column) =>
    rows.reduce((width, row) => Math.max(width, row[column].length), title.length),
  );
  const align = (cell: string, column: number): string =>
    numeric.includes(header[column]) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return [header, ...rows].map((row) => row.map(align).join('  ').trimEnd()).join('\n');
}
