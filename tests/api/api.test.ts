import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Table, tableFromIPC, tableToIPC } from 'apache-arrow';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import * as affinage from '../../dist/api/index.js';
import { Project, ROOT } from '../support/project.js';
import { jsonLines } from '../support/prose.js';

const filter = (verdict: string) => `
import { defineFilter, z } from 'affinage';
export default defineFilter({
  name: 'mine',
  params: z.strictObject({ min: z.number().default(0) }),
  judgeDocument: ({ text }, { min }) => ${verdict},
});`;

// Nothing is installed here, and the folder says that its files are CommonJS.
const project = new Project(
  { texts: { use: 'read', files: 'texts.jsonl' }, mine: { use: './mine.js', from: 'texts', 'keep-rejected': true } },
  { 'texts.jsonl': jsonLines(['a', 'bb', 'ccc']), 'package.json': '{ "type": "commonjs" }' },
);
const file = project.at('pipeline.yaml');
const options = { artifacts: project.at('artifacts'), set: { 'mine.min': 2 }, workers: 1 };

async function textsOf(more = {}) {
  const batches = [];
  for await (const batch of affinage.read(file, 'mine', { ...options, ...more })) batches.push(batch);
  // The batches must suit the user's own copy of Arrow.
  return [...tableFromIPC(tableToIPC(new Table(batches))).getChild('text')];
}

test('a pipeline runs with events, its rows are read, and editing a filter reruns it', async () => {
  project.write('mine.js', filter("(text.length < min ? 'short' : undefined)"));
  const events = [];
  const { texts, mine } = await affinage.run(file, { ...options, onEvent: (event) => events.push(event) });
  assert.equal([mine.rows, mine.dropped], [2, { short: 1 }]);
  assert.equal(
    events.filter(({ stage, type }) => stage === 'texts' && type !== 'progress'),
    [
      { type: 'tasks', stage: 'texts', done: 0, total: 1 },
      { type: 'tasks', stage: 'texts', done: 1, total: 1 },
      { type: 'finished', stage: 'texts', summary: texts },
    ],
  );
  assert.equal([await textsOf(), await textsOf({ rejected: true })], [['bb', 'ccc'], ['a']]);

  project.write('mine.js', filter("(text.length > min ? 'long' : undefined)"));
  const edited = await affinage.run(file, options);
  assert.equal([edited.texts.ran, edited.mine.ran, await textsOf()], [0, 1, ['a', 'bb']]);
});

test('between two runs of one program, an edited helper takes effect, and an edited package is refused', async () => {
  const imports = "import { word } from './word.js'; import 'rules/index.mjs';";
  project.write('mine.js', imports + filter("(text === word ? 'word' : undefined)"));
  project.write('node_modules/rules/index.mjs', '');
  for (const word of ['a', 'bb']) {
    project.write('word.js', `export const word = '${word}';`);
    await affinage.run(file, options);
  }
  assert.equal(await textsOf(), ['a', 'ccc']);
  project.write('node_modules/rules/index.mjs', 'export {};');
  const refusal = await affinage.run(file, options).catch((error) => error);
  assert.match(refusal.message, /index\.mjs changed while it was being read.*start the program again/);
});

test('failures are thrown, and a signal stops the run', async () => {
  project.write('mine.js', filter('text.length > min'));
  const failure = (more = {}) => affinage.run(file, { ...options, ...more }).catch((error) => error);
  const verdict = await failure();
  assert.instance(verdict, affinage.DataError);
  assert.match(verdict.message, 'stage "mine": judgeDocument gave false for doc-0. Return a reason');
  assert.instance(await failure({ stages: ['nine'] }), affinage.UsageError);
  assert.instance(await failure({ workers: 0 }), affinage.UsageError);
  const stopping = new AbortController();
  assert.is((await failure({ signal: stopping.signal, onEvent: () => stopping.abort() })).name, 'AbortError');
});

test('a stage may build its rows with its own copy of Arrow', async () => {
  project.write(
    'mine.js',
    `import { Table, Utf8, vectorFromArray } from '${pathToFileURL(join(ROOT, 'node_modules/apache-arrow/Arrow.node.mjs'))}';
    import { defineStage } from 'affinage';
    const column = vectorFromArray(['x', 'y', 'z'], new Utf8());
    const map = () => new Table({ id: column, url: column, text: column }).batches[0];
    export default defineStage({ name: 'mine', input: 'documents', output: 'documents', phases: { map } });`,
  );
  await affinage.run(file, { ...options, set: {} });
  assert.equal(await textsOf({ set: {} }), ['x', 'y', 'z']);
});

test('the exported names and their types are as documented', () => {
  const names =
    'DataError UsageError defineFilter defineMapper defineStage file filterDocuments filterLines read run withColumn z';
  assert.is(Object.keys(affinage).join(' '), names);
  const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node'.split(' ');
  const tsc = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), [...flags, 'tests/api/types.ts'], { cwd: ROOT });
  assert.is(tsc.status, 0, String(tsc.stdout));
});

test.run();
