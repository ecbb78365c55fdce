import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ran } from '../support/corpus.js';
import { Project, ROOT } from '../support/project.js';
import { jsonLines } from '../support/prose.js';

const CHEESES = ['brie', 'comté', 'morbier', 'reblochon', 'salers', 'tomme', 'valençay', 'cantal'];
const texts = { use: 'read', files: 'texts.jsonl' };

function projectWith(stages: object, files: Record<string, string>) {
  return new Project({ texts, ...stages }, { 'texts.jsonl': jsonLines(CHEESES), ...files });
}

/** A filter that drops the texts for which `condition` holds. */
const filter = (head: string, condition: string, params = '{}') => `import { defineFilter, file, z } from 'affinage';
${head}
export default defineFilter({
  name: 'mine',
  params: z.strictObject(${params}),
  judgeDocument: ({ text }, params) => (${condition} ? text : undefined),
});`;

/** Each dropped text is its own reason. */
const dropped = (stage: { dropped: object }) => Object.keys(stage.dropped).sort().join(' ');

test('an edit to anything that a stage imports reruns it, and moving the project does not', async () => {
  const heads = {
    deep: "import { word } from './lib/outer.js';",
    json: "import word from './word.json' with { type: 'json' };",
    common: "import { word } from './word.cjs';",
    late: "const { word } = await import('./late.mjs');",
    pattern: "const kind = 'soft'; const { word } = await import(`./kinds/${kind}.js`);",
    required:
      "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" +
      "const word = require('./required.json');",
    installed: "import word from 'installed';",
    linked: "import { word } from 'linked';",
  };
  const holders = (word: string) => ({
    'lib/inner.js': `export const word = '${word}';`,
    'word.json': `"${word}"`,
    'word.cjs': `exports.word = '${word}';`,
    'late.mjs': `export const word = '${word}';`,
    'kinds/soft.js': `export const word = '${word}';`,
    'required.json': `"${word}"`,
    'node_modules/installed/word.js': `module.exports = '${word}';`,
    'packages/linked/index.js': `export const word = '${word}';`,
  });
  const names = Object.keys(heads);
  const project = projectWith(Object.fromEntries(names.map((name) => [name, { use: `./${name}.js`, from: 'texts' }])), {
    ...Object.fromEntries(Object.entries(heads).map(([name, head]) => [`${name}.js`, filter(head, 'text === word')])),
    ...holders('brie'),
    'lib/outer.js': "export * from './inner.js';",
    'node_modules/installed/index.js': "module.exports = require('./word'); () => require('absent');",
  });
  symlinkSync('../packages/linked', project.at('node_modules/linked'));
  const before = readdirSync(project.folder);
  const first = await project.run();
  for (const name of names) assert.is(dropped(first[name]), 'brie', name);
  assert.equal(readdirSync(project.folder).sort(), [...before, 'artifacts'].sort());

  const moved = new Project();
  cpSync(project.folder, moved.folder, { recursive: true, verbatimSymlinks: true });
  assert.equal(ran(await moved.run()), {});
  for (const [name, content] of Object.entries(holders('tomme'))) moved.write(name, content);
  const edited = await moved.run();
  for (const name of names) assert.is(dropped(edited[name]), 'tomme', name);
});

test('a stage may be TypeScript, load native code and packages that import affinage, and read beside itself', async () => {
  const project = projectWith(
    { mine: { use: './clean.ts', from: 'texts' } },
    {
      'clean.ts': `#!/usr/bin/env node\n${filter(
        `import { readFileSync } from 'node:fs';
        import { Tokenizer } from 'tokenizers';
        import { theirs } from 'shared-rules';
        import { second } from './lib/helper.js';
        import third from './old/helper.cjs';
        if (typeof Tokenizer.fromString !== 'function' || theirs !== z) throw new Error('the wrong package');
        const first: string = readFileSync(new URL('word.txt', import.meta.url), 'utf8');`,
        '[first, second, third].includes(text)',
      )}`,
      'lib/helper.ts': `import { readFileSync } from 'node:fs';
        const __dirname: string = import.meta.dirname;
        const name = './né.mjs'; const { default: file } = await import(name);
        export const second = readFileSync(__dirname + file, 'utf8');`,
      'lib/né.mjs': "export default '/word.txt';",
      'old/name.json': '"/word.txt"',
      'old/helper.cjs': `const load = (name) => require(name);
        module.exports = require('fs').readFileSync(__dirname + load('./name.json'), 'utf8');`,
      'node_modules/shared-rules/index.js': "export { z as theirs } from 'affinage';",
      'word.txt': 'brie',
      'lib/word.txt': 'salers',
      'old/word.txt': 'tomme',
    },
  );
  symlinkSync(join(ROOT, 'node_modules/tokenizers'), project.at('node_modules/tokenizers'));
  // No bundle can be written under a file.
  project.env = { XDG_CACHE_HOME: project.at('word.txt') };
  assert.is(dropped((await project.run()).mine), 'brie salers tomme');
});

test("errors name the user's file and line", async () => {
  const project = projectWith(
    { mine: { use: './mine.js', from: 'texts' } },
    {
      'mine.js': filter("import { judge } from './my rules/judge.js';", 'judge()'),
      'my rules/judge.js': "\n\nexport function judge() { throw new Error('no verdict'); }",
    },
  );
  const { status, stderr } = await project.affinage('run', 'pipeline.yaml');
  assert.is(status, 1);
  assert.match(stderr, `${project.at('my rules/judge.js')}:3:`);
  project.write('my rules/judge.js', "\nexport * from './absent.js';");
  assert.match(await project.fail(2), 'mine.js does not load: my rules/judge.js:2: Could not resolve "./absent.js"');
});

test('an edit during a run does not reach the workers, or fails the run', async () => {
  // `check` runs after the code is hashed, and before any worker starts.
  const editing = (specifier: string, path: string) => `import { writeFileSync } from 'node:fs';
    import { filterDocuments } from 'affinage';
    import word from '${specifier}';
    export default {
      name: 'mine', input: 'documents', output: 'documents',
      check: () => writeFileSync('${path}', "export default 'tomme';"),
      phases: { map: (batch, task) => filterDocuments(batch, task, () => word) },
    };`;
  const project = projectWith(
    { mine: { use: './mine.js', from: 'texts' } },
    {
      'mine.js': editing('./word.js', 'word.js'),
      'word.js': "export default 'brie';",
      'node_modules/word/index.mjs': "export default 'brie';",
    },
  );
  assert.is(dropped((await project.run()).mine), 'brie');
  project.write('mine.js', editing('word/index.mjs', 'node_modules/word/index.mjs'));
  assert.match(await project.fail(1), 'node_modules/word/index.mjs changed while it was being read');
  assert.is(dropped((await project.run()).mine), 'tomme');
});

test('a declared file is hashed and relative to the pipeline, wherever the schema has it', async () => {
  const schemas = {
    given: 'file()',
    optional: 'file().optional()',
    fallback: "file().describe('A list.').default('words.txt')",
    list: "z.array(file()).default(['words.txt'])",
    nested: "z.object({ inner: file(), at: z.coerce.date() }).default({ inner: 'words.txt', at: 0 })",
  };
  const names = Object.keys(schemas);
  const head = "import { readFileSync } from 'node:fs'; const first = (words) => words.inner ?? words[0] ?? words;";
  const project = new Project();
  const stages = { texts };
  for (const [name, schema] of Object.entries(schemas)) {
    const condition = "text === readFileSync(first(params.words).path, 'utf8')";
    project.write(`study/code/${name}.js`, filter(head, condition, `{ words: ${schema} }`));
    stages[name] = { use: `./code/${name}.js`, from: 'texts', words: schema.includes('default') ? null : 'words.txt' };
  }
  project.write('study/pipeline.yaml', JSON.stringify({ stages }));
  project.write('study/texts.jsonl', jsonLines(CHEESES));
  for (const word of ['brie', 'tomme']) {
    project.write('study/words.txt', word);
    const report = JSON.parse(await project.succeed('run', 'study/pipeline.yaml', '--json')).stages;
    for (const name of names) assert.is(dropped(report[name]), word, name);
  }
});

const RICH_PARAMS = `{
  pattern: z.string().transform((text) => new RegExp(text)),
  words: z.array(z.string()).transform((words) => new Set(words)),
  since: z.coerce.date().default(new Date(5)),
  length: z.coerce.bigint(),
  ends: z.array(z.string()).transform((ends) => ends.map((end) => (text) => text.endsWith(end))),
}`;
const RICH_CONDITION = `params.since.getTime() === 5 && (params.pattern.test(text) || params.words.has(text) ||
  BigInt(text.length) === params.length || params.ends.some((ends) => ends(text)))`;
const rich = { from: 'texts', pattern: '^b', words: ['tomme'], length: 9, ends: ['ay'] };

test('a phase gets what zod makes of a parameter, and the key holds what was written', async () => {
  const project = projectWith(
    { fused: { use: './filter.js', ...rich }, apart: { use: './flow.js', ...rich } },
    {
      'filter.js': filter('', RICH_CONDITION, RICH_PARAMS),
      'flow.js': `import { filterDocuments, z } from 'affinage';
        const judge = (text, params) => (${RICH_CONDITION} ? text : undefined);
        const keep = (batch, task) =>
          filterDocuments(batch, task, (row) => judge(batch.getChild('text').get(row), task.params.rules));
        export default {
          name: 'flow', params: z.strictObject(${RICH_PARAMS}), input: 'documents', output: 'documents',
          phases: { keep },
          process: async () => ({}),
          check: ({ words }) => void words.has('brie'),
          flow: ({ map, input, params }) =>
            map(keep, input.shards, { rules: { ...params, ends: params.words.has('own') ? /own/ : [params.ends[0]] } }),
        };`,
    },
  );
  const first = await project.run('--workers', '1');
  for (const name of ['fused', 'apart']) assert.is(dropped(first[name]), 'brie reblochon tomme valençay');
  assert.match(await project.succeed('trace', 'pipeline.yaml', 'doc-0'), /fused .*brie/);
  const second = await project.run('--set', 'fused.pattern=^s', '--set', 'apart.ends=[al]');
  assert.is(dropped(second.fused), 'reblochon salers tomme valençay');
  assert.is(dropped(second.apart), 'brie cantal reblochon tomme');
  assert.match(
    await project.fail(2, '--set', 'fused.pattern=('),
    /"fused" cannot take its parameters: Invalid regular/,
  );
  assert.match(await project.fail(2, '--set', 'apart.words=[own]'), 'a RegExp of its own making');
});

test('a transform of all the parameters may join some, beside a file whose name stays out of the key', async () => {
  const project = projectWith(
    { mine: { use: './mine.js', from: 'texts', pattern: '^B', flags: 'i', words: 'a.txt' } },
    {
      'mine.js': filter(
        '',
        'params.rule.test(text) || text.length === params.words.size',
        `{ pattern: z.string(), flags: z.string(), words: file() })
          .transform(({ pattern, flags, words }) => ({ rule: new RegExp(pattern, flags), words })`,
      ),
      'a.txt': '1234567',
      'b.txt': '1234567',
    },
  );
  assert.is(dropped((await project.run()).mine), 'brie morbier');
  assert.equal(ran(await project.run('--set', 'mine.words=b.txt')), {});
  assert.is(dropped((await project.run('--set', 'mine.flags=u')).mine), 'morbier');
});

test.run();
