import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { sum } from '../lib/algorithms/collections.js';
import { formatBytes, formatDuration, plural } from '../lib/messages/units.js';
import { FaultyProxy } from '../tests/support/faulty-proxy.js';
import { ENDPOINT, freshBucket } from '../tests/support/s3.js';

// Times a run that a shared cache has whole, on an empty store, behind a proxy that delays each request.
// tests/support/with-s3.sh node --import tsx bench/shared-cache.ts [FILES]

const DELAY_MS = 30;
const REPEATS = 3;
const BIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

/** Each file makes four tasks, and each task a shard of its own. */
const files = Number(process.argv[2] ?? 2500);
const STAGES = {
  docs: { use: 'read', files: 'in/*.jsonl' },
  first: { use: 'where', from: 'docs', keep: 'text != "one"' },
  second: { use: 'where', from: 'first', keep: 'text != "two"' },
  third: { use: 'where', from: 'second', keep: 'text != "three"' },
};

const folder = mkdtempSync(join(tmpdir(), 'affinage-shared-'));
const [remote, proxy] = [`${await freshBucket()}/cache`, await FaultyProxy.start(ENDPOINT)];

async function timedRun(title: string, store: string, endpoint: string): Promise<void> {
  const command = [BIN, 'run', 'pipeline.yaml', '--json', '--remote', remote, '--artifacts', store];
  const options = { cwd: folder, env: { ...process.env, AWS_ENDPOINT_URL: endpoint } };
  proxy.reset();
  proxy.delayMs = DELAY_MS;
  const started = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, command, options);
  const time = formatDuration((performance.now() - started) / 1000);
  const stages: { ran: number; cached: number }[] = Object.values(JSON.parse(stdout).stages);
  const tasks = `${plural(
    sum(stages, ({ ran }) => ran),
    'task',
  )} ran and ${sum(stages, ({ cached }) => cached)} were cached`;
  const traffic = `${plural(proxy.requests.length, 'request')}, ${formatBytes(proxy.downloaded)}`;
  console.log(`${title}: ${tasks}, ${time}${endpoint === proxy.url ? `, ${traffic}` : ''}`);
}

try {
  mkdirSync(join(folder, 'in'));
  for (let file = 0; file < files; file++) {
    const rows = ['one', 'two', 'three', 'four'].map((text) => JSON.stringify({ id: `${file}-${text}`, text }));
    writeFileSync(join(folder, `in/${file}.jsonl`), rows.join('\n'));
  }
  writeFileSync(join(folder, 'pipeline.yaml'), JSON.stringify({ stages: STAGES }));
  await timedRun('filling the cache, with no delay', 'first', ENDPOINT);
  for (let turn = 0; turn < REPEATS; turn++) await timedRun('a new machine', `new-${turn}`, proxy.url);
} finally {
  proxy.stop();
  rmSync(folder, { recursive: true });
}
