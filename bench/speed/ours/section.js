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

const TICKS_A_SECOND = 100;

/** Of this process and of those that it has started, such as PyTorch's driver. */
function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').split(' ').filter(Boolean);
  const ticks = children.flatMap((pid) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13),
  );
  return (user + system) / 1e6 + ticks.reduce((total, count) => total + Number(count), 0) / TICKS_A_SECOND;
}

/** Times a function that returns its measures of work, and reports both. */
export async function timeSection(section) {
  const [started, used] = [performance.now(), cpuSeconds()];
  const work = await section();
  const wallSeconds = (performance.now() - started) / 1000;
  console.log(JSON.stringify({ work, wallSeconds, cpuSeconds: cpuSeconds() - used }));
}
