import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf } from '../../lib/messages/errors.js';
import { suggest } from '../../lib/messages/suggest.js';
import type { Check, Row } from './harness.js';

/** Runs the checks that are named, or all of them, and prints one table. Exits with 1 if any misses. */

async function rowsOf(name: string): Promise<Row[]> {
  console.error(`Checking ${name}`);
  const rows: Row[] = [];
  try {
    const check: Check = (await import(`./checks/${name}.js`)).default;
    for await (const row of check()) rows.push(row);
  } catch (error) {
    console.error(messageOf(error));
    rows.push({ check: name, measured: 'did not finish', tolerance: '', passed: false });
  }
  return rows;
}

function printTable(rows: readonly Row[]): void {
  const verdict = ({ passed }: Row): string => (passed === undefined ? 'skipped' : passed ? 'ok' : 'MISS');
  const table = [
    ['Check', 'Measured', 'Tolerance', 'Result'],
    ...rows.map((row) => [row.check, row.measured, row.tolerance, verdict(row)]),
  ];
  const widths = table[0].map((_, column) => Math.max(...table.map((cells) => cells[column].length)));
  for (const cells of table) {
    const padded = cells.map((cell, column) => cell.padEnd(widths[column]));
    console.log(padded.join('  ').trimEnd());
  }
}

const known = readdirSync(new URL('checks', import.meta.url)).map((file) => basename(file, '.ts'));
const names = process.argv.length > 2 ? process.argv.slice(2) : known.sort();
const unknown = names.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no check "${unknown}". ${suggest(unknown, known)}`);
  process.exit(2);
}

const rows: Row[] = [];
for (const name of names) rows.push(...(await rowsOf(name)));
printTable(rows);
const [passed, failed, skipped] = [true, false, undefined].map(
  (outcome) => rows.filter((row) => row.passed === outcome).length,
);
console.log(`\n${passed} passed, ${failed} failed, ${skipped} skipped`);
process.exitCode = failed > 0 ? 1 : 0;
