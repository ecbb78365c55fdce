import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { crawlFiles, pages, ran } from '../support/corpus.js';
import { miniatureModel, TREEBANK } from '../support/datasets.js';
import { onFakeSlurm } from '../support/fake-slurm.js';
import { shardsIn } from '../support/faults.js';
import { FaultyProxy } from '../support/faulty-proxy.js';
import { Project, ROOT } from '../support/project.js';
import { ENDPOINT, freshBucket, namesIn, put } from '../support/s3.js';
import { filesUnder } from '../support/small.js';
import { warcFile } from '../support/warc.js';
import { wideParquet } from '../support/wide-parquet.js';

const proxy = await FaultyProxy.start(ENDPOINT);
const jsonLines = (count: number) =>
  pages(1, count)
    .map((text) => `${JSON.stringify({ text })}\n`)
    .join('');

function behindProxy(stages: object) {
  const project = new Project(stages);
  project.env = { AWS_ENDPOINT_URL: proxy.url };
  return project;
}

test.before.each(() => proxy.reset());

test('sources and models in a bucket give the shards of local files, ids included, through a bad connection', async () => {
  const model = await miniatureModel();
  const files = {
    ...crawlFiles(2, 5),
    ...Object.fromEntries(readdirSync(model).map((name) => [`model/${name}`, readFileSync(join(model, name))])),
    'docs/a.jsonl.gz': gzipSync(jsonLines(2000)),
    'docs/some ids.jsonl': `{"id":"own","text":"brie"}\n${jsonLines(500)}`,
    'docs/été + 100%.csv': 'text\ncomté\n',
    'docs/empty.txt': '',
    'docs/part-00000': 'bleu\n',
    'docs/wide.parquet': wideParquet({ hasIds: false }),
    'docs/_SUCCESS': '',
    'frwiki-1.xml.bz2': readFileSync(join(ROOT, 'tests/stages/sources/fixtures/multistream.xml.bz2')),
    'site.warc.gz': gzipSync(warcFile({ 'https://a.example/': '<p>brie', 'https://b.example/': '<p>comté' })),
    'train.conllu': readFileSync(TREEBANK.train),
  };
  const stagesAt = (root: string) => ({
    docs: { use: 'read', files: `${root}/docs` },
    crawl: { use: 'crawl-sample', files: `${root}/crawl/*.wet`, store: true },
    pages: { use: 'warc', files: `${root}/*.warc.gz`, store: true },
    wiki: { use: 'wikipedia', files: `${root}/*.bz2`, 'part-size': 1 },
    treebank: { use: 'dataset', train: `${root}/train.conllu` },
    model: { use: 'pretrained', path: `${root}/model` },
    tokens: { use: 'tokenize', from: 'crawl', tokenizer: `${root}/model/*izer.json` },
  });
  const local = new Project(stagesAt('.'), files);
  const bucket = await freshBucket(files);
  const remote = behindProxy(stagesAt(bucket));
  proxy.misbehave(7);
  const [, { status, stderr }] = await Promise.all([local.run(), remote.affinage('run', 'pipeline.yaml')]);
  assert.is(status, 0, stderr);
  assert.match(stderr, `6 files match ${bucket}/docs`);
  assert.equal(shardsIn(remote, 'artifacts'), shardsIn(local, 'artifacts'));

  await put(bucket, { 'docs/été + 100%.csv': 'text\ncanté\n' });
  proxy.reset();
  assert.match(
    await remote.succeed('plan', 'pipeline.yaml', 'docs'),
    `files: ${bucket}/docs/été + 100%.csv has changed`,
  );
  assert.equal(ran(await remote.run()), { docs: 1 });
  const downloads = proxy.requests.filter(({ method, path }) => method === 'GET' && !path.includes('list-type'));
  assert.is(downloads.length, 1);
});

test('only the needed columns of Parquet are fetched, and a file without ids is fetched once', async () => {
  const files = {
    'ids.parquet': wideParquet(),
    'none.parquet': wideParquet({ hasIds: false }),
    'none.jsonl': jsonLines(3000),
  };
  const bucket = await freshBucket(files);
  const shares = { 'ids.parquet': 0.2, 'none.parquet': 1.1, 'none.jsonl': 1.01 };
  await Promise.all(
    Object.entries(shares).map(async ([name, share]) => {
      const counter = await FaultyProxy.start(ENDPOINT);
      const project = new Project({ docs: { use: 'read', files: `${bucket}/${name}`, columns: [] } });
      project.env = { AWS_ENDPOINT_URL: counter.url };
      assert.ok((await project.run()).docs.rows >= 2000);
      assert.ok(
        counter.downloaded < share * Buffer.byteLength(files[name as keyof typeof files]),
        `${name}: ${counter.downloaded}`,
      );
    }),
  );
});

test("a file in Common Crawl's bucket is the file at its URL", async () => {
  const paths = ['0', '1'].map((name) => `crawl-data/CC-1/segments/1/wet/${name}.warc.wet.gz`);
  const wets = Object.values(crawlFiles(2, 5)).map((text, at) => [paths[at], gzipSync(text)]);
  await freshBucket(
    { ...Object.fromEntries(wets), 'crawl-data/CC-1/wet.paths.gz': gzipSync(paths.join('\n')) },
    'commoncrawl',
  );
  const crawl = { use: 'crawl-sample', store: true };
  const drawn = { ...crawl, crawl: 'CC-1', count: 'all' };
  const project = behindProxy({ drawn: { ...drawn, 'base-url': 's3://commoncrawl' } });
  assert.is((await project.run()).drawn.rows, 10);
  // A plan asks no web server.
  project.stages({
    drawn,
    named: { ...crawl, files: paths.map((path) => `https://data.commoncrawl.org/${path}`) },
    listed: { ...crawl, files: 's3://commoncrawl/crawl-data/CC-1/segments/*/wet/*.gz' },
  });
  const { stages } = JSON.parse(await project.succeed('plan', 'pipeline.yaml', '--json'));
  assert.equal(
    Object.values<{ state: string }>(stages).map(({ state }) => state),
    ['cached', 'cached', 'cached'],
  );
});

test('a missing bucket, a glob with no match and an object that changes after its listing each stop the run', async () => {
  const bucket = await freshBucket({ 'a.txt': 'brie\n' });
  proxy.treat = async ({ method, path }) => {
    if (method === 'GET' && path.includes('/a.txt')) await put(bucket, { 'a.txt': 'bleu\n' });
    return undefined;
  };
  const failure = (files: string, status: number) => behindProxy({ docs: { use: 'read', files } }).fail(status);
  const messages = await Promise.all([
    failure('s3://none/a.txt', 1),
    failure(`${bucket}/*.csv`, 2),
    failure(`${bucket}/*.txt`, 1),
  ]);
  assert.match(messages[0], /s3:\/\/none\/a\.txt.*there is no bucket "none"/);
  assert.match(messages[1], `no file matches ${bucket}/*.csv`);
  assert.match(messages[2], `${bucket}/a.txt: the file changed while it was being read`);
});

test("the credentials reach Slurm's jobs, and no script, argument or file of the store", async () => {
  const bucket = await freshBucket({ 'a.txt': 'brie\n' });
  const project = new Project({
    docs: { use: 'read', files: `${bucket}/a.txt` },
    out: { use: 'export', from: 'docs', to: `${bucket}/b.txt` },
  });
  onFakeSlurm(project);
  await project.run('--executor', 'slurm');
  assert.ok((await namesIn(bucket)).includes('b.txt'));
  for (const file of ['seen', 'artifacts'].flatMap((folder) => filesUnder(project.at(folder))))
    assert.not.match(readFileSync(file, 'latin1'), /affinage-test-(key|secret)/, file);
});

test.run();
