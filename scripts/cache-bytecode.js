import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { ROOMY_HEAP } from '../dist/engine/executors/threads.js';
import { bytecodePath, compileBundle, startBundle } from '../dist/lib/system/bundle.js';
import { builtInStages } from '../dist/stages/index.js';

// V8 compiles a function when it is first called. So a small pipeline runs here, on this thread, before the bytecode is saved.

const PIPELINE = `stages:
  texts: { use: read, files: '*.txt' }
  unique:
    use: dedup
    from: texts
`;

const script = compileBundle();
const load = await startBundle(script);
const loadOwn = (path) => load(new URL(`../dist/${path}`, import.meta.url).href);

async function runIn(folder) {
  const { openPipeline, openStore, selection } = await loadOwn('api/open.js');
  const { Run } = await loadOwn('engine/schedule/run.js');
  const { default: runOnThread } = await loadOwn('engine/executors/thread-task.js');
  const file = join(folder, 'pipeline.yaml');
  writeFileSync(file, PIPELINE);
  for (const name of ['a.txt', 'b.txt']) writeFileSync(join(folder, name), `brie\n${name}\n`);
  const options = { set: [], artifacts: join(folder, 'artifacts') };
  const pipeline = await openPipeline(file, options);
  const executor = { width: 1, execute: (task) => runOnThread({ task }), async stop() {} };
  const store = await openStore(options, file);
  const [failure] = await new Run(pipeline, { ...selection(pipeline, [], {}), store, executor }).finish();
  if (failure) throw failure;
}

for (const path of ['cli/commands.js', 'cli/run.js']) await loadOwn(path);
for (const url of builtInStages.values()) await load(url);
const folder = mkdtempSync(join(tmpdir(), 'affinage-build-'));
await runIn(folder).finally(() => rmSync(folder, { recursive: true }));

writeFileSync(bytecodePath(), script.createCachedData());
// Workers run with this flag, and so need bytecode of their own.
setFlagsFromString(ROOMY_HEAP);
writeFileSync(bytecodePath(), script.createCachedData());
