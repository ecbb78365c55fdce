import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sum } from '../lib/algorithms/collections.js';
import { formatBytes, formatDuration, plural } from '../lib/messages/units.js';
import { measureRun } from './support/measure.js';

// Runs a graph with the shape of a whole crawl and almost no text, to measure the memory of the command itself.
// Each file gives many shards that are not stored, a filter is fused with them, and `compact` joins what it leaves.
// node --import tsx bench/many-tasks.ts FILES SHARDS-OF-EACH

const [files, shards] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(join(tmpdir(), 'affinage-tasks-'));
const dist = (path: string): string => new URL(`../dist/${path}.js`, import.meta.url).href;

const SOURCE = `
import { z } from 'affinage';
import { batchFromRows } from '${dist('lib/arrow/batches')}';
import { documents } from '${dist('schemas/corpus')}';
async function cut({ location }, task) {
  for (let shard = 0; shard < ${shards}; shard++)
    await task.emit(batchFromRows(documents, [{ id: location + shard, url: '', text: 'une ligne' }]));
}
export default {
  name: 'cut', output: 'documents', params: z.strictObject({}), phases: { cut },
  flow: (flow) => flow.source(cut, Array.from({ length: ${files} }, (_, file) => ({ location: file + '.wet', identity: String(file) })), {}),
};`;
const FILTER = `
import { defineFilter } from 'affinage';
export default defineFilter({ name: 'all', judgeDocument() {} });`;
const STAGES = {
  crawl: { use: './cut.js', store: false },
  filtered: { use: './filter.js', from: 'crawl' },
  full: { use: 'compact', from: 'filtered' },
};

try {
  writeFileSync(join(folder, 'cut.js'), SOURCE);
  writeFileSync(join(folder, 'filter.js'), FILTER);
  writeFileSync(join(folder, 'tasks.yaml'), JSON.stringify({ stages: STAGES }));
  for (const title of ['first run', 'again']) {
    const { wallSeconds, peakBytes, stages } = measureRun(
      join(folder, 'tasks.yaml'),
      '--artifacts',
      join(folder, 'artifacts'),
      '--workers',
      '2',
    );
    const tasks = sum(Object.values(stages), ({ ran, cached }) => ran + cached);
    console.log(`${title}: ${plural(tasks, 'task')}, ${formatDuration(wallSeconds)}, peak ${formatBytes(peakBytes)}`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
