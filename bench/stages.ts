import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { table } from '../cli/terminal.js';
import { sum } from '../lib/collections.js';
import { formatBytes } from '../lib/units.js';
import { affinage, measureRun } from './support/measure.js';

// Times each corpus stage alone, from a cold start, on one worker: node --import tsx bench/stages.ts DATA [REPEATS]

const [data, repeats = '3'] = process.argv.slice(2);
const artifacts = mkdtempSync(join(tmpdir(), 'affinage-bench-'));
const pipeline = [
  fileURLToPath(new URL('stages.yaml', import.meta.url)),
  '--set',
  `data=${data}`,
  '--artifacts',
  artifacts,
];

/** The stage whose text each one reads, if it is not `dedup`. A stage of tokens is charged the text they came from. */
const INPUTS: Record<string, string> = {
  'crawl-sample': 'crawl-sample',
  'language-filter': 'crawl-sample',
  'dedup-ccnet': 'crawl-sample',
  'near-dedup': 'crawl-sample',
  dedup: 'language-filter',
};

function textBytes(stage: string): number {
  const lines = affinage('cat', ...pipeline, stage)
    .trimEnd()
    .split('\n');
  return sum(lines, (line) => Buffer.byteLength(JSON.parse(line).text));
}

const names = Object.keys(measureRun(...pipeline).stages);
const sizes = Object.fromEntries(
  ['crawl-sample', 'language-filter', 'dedup'].map((stage) => [stage, textBytes(stage)]),
);
const rows = names.map((name) => {
  const bytes = sizes[INPUTS[name] ?? 'dedup'];
  const runs = Array.from({ length: Number(repeats) }, () =>
    measureRun(...pipeline, name, '--force', '--workers', '1'),
  );
  const median = runs.sort((first, second) => first.cpuSeconds - second.cpuSeconds)[runs.length >> 1];
  const rates = [median.stages[name].seconds, median.cpuSeconds].map((seconds) => (bytes / 1e6 / seconds).toFixed(1));
  return [name, formatBytes(bytes), ...rates, formatBytes(median.peakBytes)];
});
const header = ['stage', 'text', 'MB/s in its tasks', 'MB per CPU second of the command', 'peak memory'];
console.log(table(header, rows, header.slice(1)));
rmSync(artifacts, { recursive: true });
