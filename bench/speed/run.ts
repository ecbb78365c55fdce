import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename } from 'node:path';
import { messageOf } from '../../lib/messages/errors.js';
import { suggest } from '../../lib/messages/suggest.js';
import { formatBytes } from '../../lib/messages/units.js';
import { median, REPEATS, type Row, type Rows, type Run } from './harness.js';
import { STAGES_HEADER, timeStages } from './stages.js';

/** Measures the rows that are named, or all of them, and prints Markdown. Exits with 1 if one cannot be measured. */

const STAGES = 'stages';
const HEADER = [
  'Row',
  'Peer',
  'Target',
  'Times faster',
  'Spread',
  'By CPU',
  'Wall s',
  'CPU s',
  'Peak memory',
  'Remark',
];

function checkSameWork({ tolerance }: Row, ours: Run, theirs: Run): void {
  const names = Object.keys({ ...ours.work, ...theirs.work });
  if (names.length === 0) throw new Error('neither side says what work it did');
  for (const name of names) {
    const difference = Math.abs(ours.work[name] / theirs.work[name] - 1);
    // Work that is missing or zero gives NaN, which fails too.
    if (difference <= (tolerance?.[name] ?? 0)) continue;
    throw new Error(`the sides did not do the same work: ${name} is ${ours.work[name]} against ${theirs.work[name]}`);
  }
}

async function measure(row: Row): Promise<string[]> {
  const pairs: Run[][] = [];
  for (let repeat = 1; repeat <= REPEATS; repeat++) {
    const ours = await row.ours(row.cores ?? 1);
    const theirs = await row.theirs(row.cores ?? 1);
    checkSameWork(row, ours, theirs);
    console.error(`${row.name}, ${repeat} of ${REPEATS}: ${JSON.stringify({ ours, theirs })}`);
    pairs.push([ours, theirs]);
  }
  const sides = [0, 1].map((side) => pairs.map((pair) => pair[side]));
  const [ours, theirs] = sides.map((runs) => median(runs, (run) => run.wallSeconds));
  const cpuSeconds = sides.map((runs) => median(runs, (run) => run.cpuSeconds).cpuSeconds);
  const ratios = pairs.map(([first, second]) => second.wallSeconds / first.wallSeconds);
  const ratio = theirs.wallSeconds / ours.wallSeconds;
  return [
    row.name,
    row.peer,
    row.target ? `${row.target}×` : '',
    `${ratio.toFixed(2)}×${ratio < (row.target ?? 0) ? ' (short)' : ''}`,
    `${Math.min(...ratios).toFixed(2)}–${Math.max(...ratios).toFixed(2)}`,
    `${(cpuSeconds[1] / cpuSeconds[0]).toFixed(2)}×`,
    [ours, theirs].map((run) => run.wallSeconds.toPrecision(3)).join(' / '),
    cpuSeconds.map((seconds) => seconds.toPrecision(3)).join(' / '),
    sides.map((runs) => formatBytes(Math.max(...runs.map((run) => run.peakBytes)))).join(' / '),
    (await row.remark?.(ours, theirs)) ?? '',
  ];
}

async function* measureFiles(names: readonly string[]): AsyncIterable<string[]> {
  const files: { name: string; default: Rows; position?: number }[] = await Promise.all(
    names.map(async (name) => ({ name, ...(await import(`./rows/${name}.js`)) })),
  );
  const last = Number.MAX_SAFE_INTEGER;
  for (const file of files.sort((first, second) => (first.position ?? last) - (second.position ?? last))) {
    try {
      for await (const row of file.default()) yield await measure(row);
    } catch (error) {
      console.error(`${file.name}: ${messageOf(error)}`);
      process.exitCode = 1;
      yield [file.name, ...HEADER.slice(2).fill(''), 'Could not be measured'];
    }
  }
}

/** Each line is printed as soon as it is known, so that an interrupted run leaves its figures. */
async function printTable(header: string[], rows: AsyncIterable<string[]> | Iterable<string[]>): Promise<void> {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  console.log(`\n${line(header)}\n${line(header.map(() => '---'))}`);
  for await (const cells of rows) console.log(line(cells));
}

const known = [...readdirSync(new URL('rows', import.meta.url)).map((file) => basename(file, '.ts')), STAGES];
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.find((name) => !known.includes(name));
if (unknown || !(Number.isInteger(REPEATS) && REPEATS > 0)) {
  console.error(unknown ? `There is no row "${unknown}". ${suggest(unknown, known)}` : 'REPEATS must be 1 or more.');
  process.exit(2);
}

console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.version}. Median of ${REPEATS}.`);
const rowNames = names.filter((name) => name !== STAGES);
if (rowNames.length > 0) await printTable(HEADER, measureFiles(rowNames));
if (names.includes(STAGES)) await printTable(STAGES_HEADER, timeStages());
