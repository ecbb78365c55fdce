import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { sum } from '../lib/algorithms/collections.js';
import { formatBytes, formatDuration, parseBytes, plural } from '../lib/messages/units.js';
import { CrawlWriter, readPages } from './support/generated-crawl.js';
import { measureRun } from './support/measure.js';

// Takes a generated crawl to training shards on two workers, then runs it again, and perhaps with one more file.
// node --import tsx bench/scale.ts DATA FILES SIZE-OF-EACH [one-more]

const [data, files, size, oneMore] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'affinage-scale-'));
const writer = new CrawlWriter(await readPages(join(data, 'crawl')));
const bytes = parseBytes(size) ?? 0;
const pipeline = [
  fileURLToPath(new URL('scale.yaml', import.meta.url)),
  ...['--set', `files=${folder}/crawl/*.wet`, '--set', `detector=${data}/models/lid.176.ftz`],
  ...['--artifacts', join(folder, 'artifacts'), '--workers', '2'],
];

function report(title: string): void {
  const { wallSeconds, cpuSeconds, peakBytes, stages } = measureRun(...pipeline);
  const stored = formatBytes(sum(Object.values(stages), (stage) => stage.size));
  console.log(
    `${title}: ${formatDuration(wallSeconds)}, ${formatDuration(cpuSeconds)} of CPU, peak ${formatBytes(peakBytes)}, ${stored} stored`,
  );
  for (const [name, { ran, seconds }] of Object.entries(stages)) {
    if (ran > 0) console.log(`  ${name}: ran ${plural(ran, 'task')}; all its tasks took ${formatDuration(seconds)}`);
  }
}

try {
  writer.write(join(folder, 'crawl'), Number(files), bytes);
  report(`${plural(Number(files), 'file')} of ${formatBytes(bytes)}`);
  report('again');
  if (oneMore) {
    writer.write(join(folder, 'crawl'), 1, bytes, Number(files));
    report('one more file');
  }
} finally {
  rmSync(folder, { recursive: true });
}
