import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from '../lib/algorithms/collections.js';
import { rowsOf } from '../lib/arrow/cells.js';
import { decodeParquet } from '../lib/formats/parquet.js';
import { BIN, ROOT } from '../tests/support/project.js';
import { data, python } from './conformance/harness.js';

/** Runs architectures.yaml, and has transformers measure every model on the same held-out masks of 15%. */

function affinage(command: string, ...args: string[]): string {
  const all = [BIN, command, join(ROOT, 'bench/architectures.yaml'), '--set', `data=${data()}`, ...args];
  return execFileSync(process.execPath, all, {
    cwd: ROOT,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  }).trim();
}

const stages: Record<string, { seconds: number }> = JSON.parse(affinage('run', '--json')).stages;
const names = Object.keys(stages).flatMap((stage) => /(?<=^model\/).*/.exec(stage) ?? []);
const heldOut = join(affinage('path', 'shards/0.15'), 'validation');
const sequences = readdirSync(heldOut).flatMap((file) =>
  rowsOf<{ positions: number[] }>(decodeParquet(readFileSync(join(heldOut, file)))),
);
const folders = names.map((name) => affinage('path', `model/${name}`));
const losses = python<number[][]>('held_out_loss', { folders, sequences });
const masked = sum(sequences, ({ positions }) => positions.length);

console.log(
  `${sequences.length} sequences, ${masked} masks\n\n| Model | Training, s | Loss | UPOS |\n|---|--:|--:|---|`,
);
for (const [index, name] of names.entries()) {
  const { value, low, high } = JSON.parse(affinage('cat', `tags/${name}`));
  const tags = `${value.toFixed(2)} [${low.toFixed(2)}, ${high.toFixed(2)}]`;
  const loss = sum(losses[index], Number) / masked;
  console.log(`| ${name} | ${stages[`model/${name}`].seconds.toFixed(0)} | ${loss.toFixed(3)} | ${tags} |`);
}
