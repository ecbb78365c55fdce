import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadPipeline } from '../../dist/engine/pipeline/pipeline.js';
import { Run } from '../../dist/engine/schedule/run.js';
import { Store } from '../../dist/engine/store/store.js';
import { builtInStages } from '../../dist/stages/index.js';
import { Project } from '../support/project.js';
import { wetFile } from '../support/wet.js';

const CRAWL = 'stages:\n  crawl: { use: crawl-sample, files: a.wet }\n';
const wet = wetFile('a', ['un\ndeux', 'deux\ntrois']);
const project = new Project(undefined, { 'a.wet': wet });

/** Checks a pipeline as every command does, without the cost of starting one. */
async function load(yaml: string, ...set: string[]) {
  project.write('p.yaml', yaml);
  const pipeline = await loadPipeline({ file: 'p.yaml', set, workingFolder: project.folder }, builtInStages);
  await new Run(pipeline, { store: new Store(project.at('artifacts'), 'test') }).finish();
  return pipeline;
}

async function refusal(yaml: string, ...set: string[]) {
  const error = await load(yaml, ...set).then(
    () => assert.unreachable(`accepted: ${yaml}`),
    (error) => error,
  );
  assert.is(error.exitStatus, 2, error.stack);
  return error.message;
}

const REFUSALS: [string, RegExp][] = [
  [`${CRAWL}  b: { use: dedupe, from: crawl }`, /p\.yaml:3: "dedupe" is not a kind of stage\. Did you mean "dedup"\?/],
  [
    `${CRAWL}  b:\n    use: dedup\n    from: crawl\n    unti: line`,
    /:6: stage "b" has no parameter "unti"\. Did you mean "unit"\?/,
  ],
  [
    `${CRAWL}  b: { use: dedup, from: crawl, unit: lines }`,
    /:3: .*expected one of line, document, but got "lines"\. Did you mean "line"/,
  ],
  [
    `${CRAWL}  b: { use: language-filter, from: crawl, threshold: 80 }`,
    /:3: .*"threshold": expected at most 1, but got 80/,
  ],
  [`${CRAWL}  b: { use: sample, from: crawl, size: 4 potatoes }`, /:3: .*expected a size such as 4GB/],
  [`${CRAWL}  b: { use: sample, from: crawl }`, /:3: stage "b" needs "size"/],
  [`${CRAWL}  b: { use: dedup, from: crawll }`, /:3: there is no stage "crawll"\. Did you mean "crawl"\?/],
  [`${CRAWL}  b: { use: dedup }`, /:3: .*needs "from"/],
  [`${CRAWL}  b: { use: pack, from: crawl }`, /:3: .*takes tokens, but "crawl" \(crawl-sample\) gives documents/],
  [`${CRAWL}  b: { use: tokenize, from: crawl, tokenizer: crawl }`, /:3: .*takes tokenizer or model, but "crawl"/],
  [
    `${CRAWL}  b: { use: tokenize, from: crawl, tokenizer: crowl }`,
    /:3: there is no file .*crowl, and there is no stage "crowl"/,
  ],
  [`${CRAWL}  b: { use: dedup, from: c }\n  c: { use: dedup, from: b }`, /:4: .*cycle.*b → c → b/],
  [
    `${CRAWL}  b: { use: export, from: crawl, to: out }\n  c: { use: export, from: crawl, to: ./out }`,
    /:4: "b" and "c" both write to/,
  ],
  [`${CRAWL}  crawl: { use: dedup }`, /:3: this is not valid YAML/],
  [`${CRAWL}targets: [crawls]`, /:3: there is no stage "crawls"/],
  ['stages:\n  a: { use: crawl-sample, files: "none/*.gz" }', /:2: no file matches .*none\/\*\.gz/],
  ['stages:\n  a:\n    use: crawl-sample\n    files: *.wet', /:4: .*Put a glob in quotes/],
  [
    'stages:\n  a: { use: crawl-sample, files: "${file}" }\nvars: { files: a.wet }',
    /:2: there is no variable "file"\. Did you mean "files"/,
  ],
  [`${CRAWL}vars: { a: "\${b}", b: "\${a}" }\ntargets: "\${a}"`, /:3: the variable "a" is defined by itself/],
  ['stage: {}', /:1: a pipeline has no "stage"\. Did you mean "stages"/],
  ['', /:1: the pipeline has no "stages"/],
  ['include: { again: p.yaml }', /:1: p\.yaml includes itself/],
  [`vars: { deep: ${'['.repeat(40)}${']'.repeat(40)} }`, /nested 32 deep at most/],
];

test('a wrong pipeline is refused with its line, its cause and the nearest name', async () => {
  for (const [yaml, message] of REFUSALS) assert.match(await refusal(yaml), message);
  assert.match(await refusal(CRAWL, 'crawl.fils=a'), /--set crawl\.fils=a: .*Did you mean "files"/);
  assert.match(await refusal(CRAWL, 'language=de'), 'there is no variable "language"');
});

test('a small file cannot multiply into a huge one', async () => {
  const tenfold = (use: (level: number) => string) =>
    Array.from({ length: 9 }, (_, level) => `  v${level + 1}: &v${level + 1} [${Array(10).fill(use(level))}]`).join(
      '\n',
    );
  assert.match(await refusal(`vars:\n  v0: &v0 x\n${tenfold((level) => `*v${level}`)}`), 'a million values');
  assert.match(
    await refusal(`vars:\n  v0: x\n${tenfold((level) => `"\${v${level}}"`)}\ntargets: \${v9}`),
    'a million values',
  );
});

test('the command exits with 2 and no stack trace', async () => {
  const wrong = new Project({ a: { use: 'dedupe' } });
  assert.match(await wrong.fail(2), /^error: pipeline\.yaml:\d+: "dedupe"/);
  await wrong.fail(2, '--workers', 'many');
});

test('a pipeline as people type it is the same pipeline', async () => {
  const paramsOf = async (yaml: string) => (await load(yaml)).nodes.get('b').params;
  const clean = `${CRAWL}  b: { use: language-filter, from: crawl, level: line, min-chars: 50, threshold: 0.7 }\n`;
  const variants = [
    `\ufeff${clean}`,
    clean.replaceAll('\n', '\r\n\r\n'),
    clean.replaceAll('\n', '\r'),
    `---\n# Title\n${clean}`,
    clean
      .replace('stages', 'Stages')
      .replace('min-chars', 'Min_Chars')
      .replace('line', 'LINE')
      .replace('language-filter', 'Language_Filter'),
    clean.replace('50', '"50"').replace('0.7', "'0.7'"),
  ];
  const expected = await paramsOf(clean);
  for (const variant of variants) assert.equal(await paramsOf(variant), expected);
});

test('a damaged pipeline loads or is refused, and never crashes', async () => {
  const clean = `vars: { n: [1, 2] }\n${CRAWL}  b: { use: sample, from: crawl, size: 1kB, seed: "\${s}", matrix: { s: "\${n}" } }\n`;
  const edit = fc.tuple(
    fc.nat(clean.length),
    fc.nat(3),
    fc.constantFrom('', '[', '{', ':', '\n', '$', '*', '&', '"', 'null', '- ', '.'),
  );
  await fc.assert(
    fc.asyncProperty(edit, async ([at, cut, text]) => {
      await load(clean.slice(0, at) + text + clean.slice(at + cut)).catch((error) =>
        assert.is(error.exitStatus, 2, error.stack),
      );
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('includes take a prefix, variables and replacements, and matrices multiply stages', async () => {
  const including = new Project(undefined, {
    'data/a.wet': wet,
    'recipes/b.wet': wetFile('b', ['quatre']),
    'recipes/base.yaml': `
vars: { files: b.wet, unit: line }
stages:
  crawl: { use: crawl-sample, files: "\${files}" }
  unique: { use: dedup, from: crawl, unit: "\${unit}" }`,
    'pipeline.yaml': `
vars: { data: nowhere, keeps: [first, none] }
include:
  own: recipes/base.yaml
  given: { pipeline: recipes/base.yaml, vars: { files: "\${data}/a.wet" } }
  replaced:
    pipeline: recipes/base.yaml
    vars: { files: data/a.wet }
    replace: { unique: { use: dedup, from: crawl, keep: none } }
stages:
  again: { use: dedup, from: "\${corpus}/crawl", keep: "\${keep}", matrix: { corpus: [own, given], keep: "\${keeps}" } }
  all: { use: compact, from: [own/unique, given/unique, replaced/unique, "again/*/none"] }`,
  });
  const set = ['--set', 'data=data'];
  const stages = Object.keys(await including.run(...set));
  assert.equal(
    stages.filter((name) => name.startsWith('again')),
    ['again/own/first', 'again/own/none', 'again/given/first', 'again/given/none'],
  );
  const texts = (await including.cat('all', ...set)).map((row) => row.text);
  assert.equal(texts, ['quatre', 'un\ndeux', 'trois', 'un', 'trois', 'quatre', 'un', 'trois']);
});

test("a path given with --set is relative to the working folder, and the file's own to the file", async () => {
  const nested = new Project(undefined, { 'sub/p.yaml': CRAWL, 'sub/a.wet': wet, 'a.wet': wetFile('top', ['haut']) });
  const rows = async (...set: string[]) =>
    JSON.parse(await nested.succeed('run', 'sub/p.yaml', '--json', ...set)).stages.crawl.rows;
  assert.equal([await rows(), await rows('--set', 'crawl.files=*.wet')], [2, 1]);
});

test.run();
