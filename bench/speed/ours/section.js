import { readFileSync } from 'node:fs';
import { TextBuilder } from '../../../dist/lib/arrow/builders.js';
import { lineEnd } from '../../../dist/lib/text/lines.js';

/** The programs here are plain JavaScript over dist/, so that they time the code as it is shipped. */

export const job = JSON.parse(readFileSync(0, 'utf8'));

export function fileAt(path) {
  return { path, name: path, sha256: path };
}

/** A text column with a row for each line of a file. */
export function readLines(path) {
  const bytes = readFileSync(path);
  const lines = new TextBuilder(bytes.length);
  for (let start = 0; start < bytes.length; ) {
    const end = lineEnd(bytes, start, bytes.length);
    lines.addRow(bytes.subarray(start, end));
    start = end + 1;
  }
  return lines.toColumn();
}

/** Times a function that returns its measures of work, and reports both. */
export async function timeSection(section) {
  const [started, used] = [performance.now(), process.cpuUsage()];
  const work = await section();
  const wallSeconds = (performance.now() - started) / 1000;
  const { user, system } = process.cpuUsage(used);
  console.log(JSON.stringify({ work, wallSeconds, cpuSeconds: (user + system) / 1e6 }));
}
