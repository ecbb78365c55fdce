import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../lib/algorithms/random.js';
import { crawlFiles, ran } from '../support/corpus.js';
import { miniatureModel } from '../support/datasets.js';
import { LID_MODEL } from '../support/fasttext.js';
import { FaultyProxy } from '../support/faulty-proxy.js';
import { Project } from '../support/project.js';
import { contentsOf, ENDPOINT, freshBucket, namesIn, openUploads, put } from '../support/s3.js';
import { filesUnder } from '../support/small.js';

const KILLS = Number(process.env.KILLS ?? 4);
const proxy = await FaultyProxy.start(ENDPOINT);
const isData = ([name]: [string, unknown]) => !name.endsWith('.affinage-export');
const dataIn = async (folder: string) => Object.fromEntries(Object.entries(await contentsOf(folder)).filter(isData));

function dataOnDisk(folder: string) {
  const files = filesUnder(folder).map((file): [string, Buffer] => [relative(folder, file), readFileSync(file)]);
  return Object.fromEntries(files.filter(isData));
}

function assertSame(found: Record<string, Buffer>, expected: Record<string, Buffer>) {
  assert.equal(Object.keys(found).sort(), Object.keys(expected).sort());
  for (const [name, bytes] of Object.entries(found)) assert.ok(bytes.equals(expected[name]), name);
}

test.before.each(() => proxy.reset());

test('oscar from bucket to bucket writes the files of a local run, in every format, through a bad connection', async () => {
  const files = { ...crawlFiles(3, 40), 'lid.ftz': readFileSync(LID_MODEL) };
  const model = await miniatureModel();
  const projectFor = (from: string, to: string) => {
    const vars = { files: `${from}/crawl/*.wet`, detector: `${from}/lid.ftz`, tokenizer: `${model}/tokenizer.json` };
    const out = (source: string, name: string, more = {}) => ({
      use: 'export',
      from: source,
      to: `${to}/${name}`,
      ...more,
    });
    const stages = {
      jsonl: out('web/corpus', 'corpus.jsonl.gz'),
      parquet: out('web/corpus', 'parquet/', { format: 'parquet' }),
      text: out('web/corpus', 'text', { format: 'text' }),
      megatron: out('web/tokens', 'megatron', { format: 'megatron' }),
      nanotron: out('web/tokens', 'nanotron', { format: 'nanotron' }),
      none: { use: 'where', from: 'web/corpus', keep: 'false' },
      empty: out('none', 'empty.txt'),
      published: { use: 'pretrained', path: model },
      model: out('published', 'model', { card: false }),
    };
    const project = new Project(undefined, files);
    const targets = Object.keys(stages);
    project.write('pipeline.yaml', JSON.stringify({ include: { web: { pipeline: 'oscar', vars } }, stages, targets }));
    project.env = { AWS_ENDPOINT_URL: proxy.url };
    return project;
  };
  const target = await freshBucket();
  const [local, remote] = [projectFor('.', 'out'), projectFor(await freshBucket(files), target)];
  proxy.misbehave(9);
  const [, stages] = await Promise.all([local.run(), remote.run()]);
  assert.ok(stages['web/corpus'].rows > 50);
  assertSame(await dataIn(target), dataOnDisk(local.at('out')));
  assert.equal(await openUploads(target), []);
  proxy.reset();
  assert.equal(ran(await remote.run()), {});
  assert.equal(
    proxy.requests.filter(({ method }) => method !== 'GET' && method !== 'HEAD'),
    [],
  );
});

test('in a bucket too, export replaces only what it wrote', async () => {
  const bucket = await freshBucket({ 'out/mine.csv': 'mine', 'taken.jsonl': '{"id":"mine"}\n' });
  const rows = (...kinds: string[]) => kinds.map((kind) => `${JSON.stringify({ text: 'brie', kind })}\n`).join('');
  const exportTo = (to: string, more = {}) => ({
    docs: { use: 'read', files: 'a.jsonl' },
    out: { use: 'export', from: 'docs', to: `${bucket}/${to}`, ...more },
  });
  const byKind = exportTo('out', { 'partition-by': 'kind', card: true });
  const project = new Project(byKind, { 'a.jsonl': rows('a b', 'é') });
  await project.run();
  project.write('a.jsonl', rows('c'));
  await project.run();
  const PART = 'kind=c/part-00000-of-00001.jsonl';
  assert.equal(await namesIn(`${bucket}/out`), ['.affinage-export', 'README.md', PART, 'mine.csv']);

  const before = await contentsOf(bucket);
  const other = new Project(exportTo('out'), { 'a.jsonl': rows('d') });
  const foreign = new Project(exportTo('taken.jsonl'), { 'a.jsonl': rows('d') });
  const circular = new Project({ ...exportTo('out'), docs: { use: 'read', files: `${bucket}/**/*.jsonl` } });
  const refusals = await Promise.all([other, foreign, circular].map((one) => one.fail(2)));
  assert.match(
    refusals[0],
    `${bucket}/out holds the export of another pipeline, named pipeline.yaml, and this one differs`,
  );
  assert.match(refusals[1], `${bucket}/taken.jsonl exists, and export did not write it`);
  assert.match(refusals[2], `stage "docs" would read ${bucket}/out/part-00000-of-00001.jsonl as its input`);
  assertSame(await contentsOf(bucket), before);
  assert.equal(await openUploads(bucket), []);

  await put(bucket, { [`out/${PART}`]: String(before[`out/${PART}`]).replace('brie', 'bleu') });
  assert.match(await project.fail(2), `${bucket}/out/${PART} changed after export wrote it`);
  await project.run('--overwrite');
  assertSame(await contentsOf(bucket), before);
});

test("a team's copies of a pipeline share its export, whose note holds no path, and none may lie in their cache", async () => {
  const bucket = await freshBucket();
  const stages = (name: string) => ({
    [name]: { use: 'read', files: 'a.txt' },
    out: { use: 'export', from: name, to: `${bucket}/out` },
  });
  const [author, colleague] = ['brie\n', 'bleu\n'].map((text) => new Project(stages('docs'), { 'a.txt': text }));
  await author.run('--remote', bucket);
  await colleague.run();
  for (const [at, editor] of [author, colleague].entries()) {
    editor.stages(stages(`edited-${at}`));
    await editor.run();
    assert.match(String((await dataIn(`${bucket}/out`))['part-00000-of-00001.jsonl']), editor.read('a.txt').trim());
  }
  assert.not.match(String((await contentsOf(`${bucket}/out`))['.affinage-export']), 'project-');
  assert.match(
    await author.fail(2, '--remote', `${bucket}/out/cache`),
    `overlaps the shared cache in ${bucket}/out/cache`,
  );
});

test(`${KILLS} kills during uploads leave nothing partial under a final name, and never mix two exports`, async () => {
  // The file of the kind "large" takes two parts.
  const corpus = (word: string) =>
    ['a', 'b', ...new Array(18).fill('large')]
      .map(
        (kind, row) => `${JSON.stringify({ text: `${word} ${row} `.repeat(kind === 'large' ? 125_000 : 9), kind })}\n`,
      )
      .join('');
  const words = ['brie', 'bleu'];
  const bucket = await freshBucket();
  const stagesFor = (word: string, to: string) => ({
    docs: { use: 'read', files: `${word}.jsonl` },
    out: { use: 'export', from: 'docs', to, 'partition-by': 'kind' },
  });
  const project = new Project(undefined, Object.fromEntries(words.map((word) => [`${word}.jsonl`, corpus(word)])));
  project.env = { AWS_ENDPOINT_URL: proxy.url };
  const whole: Record<string, Buffer>[] = [];
  for (const word of words) {
    project.stages(stagesFor(word, word));
    await project.run();
    whole.push(dataOnDisk(project.at(word)));
  }

  const random = new Random(1);
  let turn = 0;
  for (let kills = 0; kills < KILLS; ) {
    project.stages(stagesFor(words[turn % 2], bucket));
    const { child, ended, output } = project.start();
    // A whole export changes the bucket with about 15 requests.
    let writesLeft = 1 + random.below(15);
    proxy.misbehave(11);
    const misbehave = proxy.treat;
    proxy.treat = (passage) => {
      if (passage.method !== 'GET' && --writesLeft === 0) setTimeout(() => child.kill('SIGKILL'), random.below(20));
      return misbehave(passage);
    };
    const status = await ended;
    if (status === null) kills++;
    else assert.is(status, 0, output.stderr);
    // A request that the killed run had sent may still be under way.
    const found = Object.entries(await dataIn(bucket).catch(() => dataIn(bucket)));
    assert.ok(
      whole.some((files) => found.every(([name, bytes]) => files[name]?.equals(bytes))),
      `after ${kills} kills`,
    );
    if (status === 0 || random.below(3) === 0) turn++;
  }
  proxy.reset();
  project.stages(stagesFor(words[turn % 2], bucket));
  await project.run();
  assertSame(await dataIn(bucket), whole[turn % 2]);
  assert.equal(await openUploads(bucket), []);
});

test.run();
