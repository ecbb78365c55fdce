import { rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FileLink } from '../../engine/pipeline/links.js';
import type { Origin } from '../../engine/pipeline/located.js';
import { type Resolutions, Resolver } from '../../engine/schedule/resolver.js';
import { Fingerprints } from '../../engine/store/fingerprints.js';
import { Store } from '../../engine/store/store.js';
import { canonical } from '../../engine/task/key.js';
import { HUB_TOKEN, HubServer } from '../support/hub-server.js';
import { Project } from '../support/project.js';

const hub = await HubServer.start();
Object.assign(process.env, hub.env);

const NAMES = [
  ...[
    'a.txt',
    'b.txt',
    'b (1).txt',
    'é [2].txt',
    '_preface.txt',
    '.hidden.txt',
    'README.md',
    'fr/c.txt',
    'fr/_tmp/d.txt',
  ],
  ...['fr/deep/e.jsonl', 'de/c.txt', 'x.parquet/part-0.parquet', 'x.parquet/_SUCCESS', '_logs/f.txt'],
];
const FILES = Object.fromEntries(NAMES.map((name) => [`data/${name}`, name]));
const TABLE = { 'table/part-0.parquet': 'x', 'table/_delta_log/0.json': '{}' };
const REPO = 'hf://datasets/dairy/tree';
hub.commit('datasets/dairy/tree', { ...FILES, ...TABLE });

async function resolved(project: Project, patterns: string[], replayed?: Resolutions) {
  const store = new Store(project.at('artifacts'), 'test');
  const options = { store, fingerprints: new Fingerprints(store), projectFolder: project.folder, isPlan: false };
  const resolver = new Resolver({ ...options, replayed });
  const origin = { folder: project.folder, place: 'pipeline.yaml' } as unknown as Origin;
  const link = new FileLink(
    'sources',
    patterns.map((text) => ({ text, origin })),
  );
  await resolver.find(link, { note() {} });
  return { sources: await resolver.sources(link, { note() {} }), resolutions: resolver.resolutions };
}

const failureOf = (work: Promise<unknown>) =>
  work.then(
    () => 'no failure',
    (error) => error.message,
  );

test('a pattern picks the same files remotely as on a disk', async () => {
  const project = new Project(undefined, FILES);
  const cases = [
    ...[
      '',
      '/',
      '/*',
      '/*/',
      '/**',
      '/*.txt',
      '/**/*.txt',
      '/*/c.txt',
      '/{fr,de}',
      '/[ab].txt',
      '/b*',
      '/?.{txt,md}',
      '/*.parquet',
    ],
    ...['/b (*).txt', '/é [2].txt', '/_*', '/_logs', '/**/_tmp/*', '/fr/**/*.jsonl', '/README.md'],
  ].map((pattern) => [`ROOT${pattern}`]);
  for (const patterns of [
    ...cases,
    ['ROOT', '!c.txt'],
    ['ROOT/**/*.txt', '!ROOT/fr'],
    ['ROOT', '!**/deep/*'],
    ['ROOT/b.txt', 'ROOT/*.txt'],
  ]) {
    const namesAt = async (root: string) => {
      const { sources } = await resolved(
        project,
        patterns.map((pattern) => pattern.replace('ROOT', root)),
      );
      return sources.map(({ location }) => location.split('/data/')[1]);
    };
    assert.equal(await namesAt(`${REPO}/data`), await namesAt('data'), patterns.join());
  }
});

test('each fault has its message, with the address', async () => {
  const project = new Project();
  hub.commit('datasets/dairy/private', FILES, { access: 'private' });
  for (const [pattern, message] of [
    [`${REPO}/data/*.csv`, `no file matches ${REPO}/data/*.csv`],
    [`${REPO}/data/{a,none}.txt`, `no file matches ${REPO}/data/none.txt`],
    [`${REPO}/table/part-*`, '/table is a Delta table'],
    [`${REPO}/table`, '/table is a Delta table'],
    [
      'hf://datasets/dairy/private/data',
      'hf://datasets/dairy/private/data: the hub has no dataset dairy/private, or it is private',
    ],
    ['hf://datasets/dairy', 'hf://datasets/dairy: expected hf://datasets/owner/name'],
  ]) {
    assert.match(await failureOf(resolved(project, [pattern])), message);
  }
});

test('a revision may hold slashes, and the token does not follow a listing to another host', async () => {
  hub.commit('datasets/dairy/paged', FILES, { branch: 'refs/convert/parquet' });
  Object.assign(hub, { pageSize: 5, pagesElsewhere: true, requests: [] });
  process.env.HF_TOKEN = HUB_TOKEN;
  for (const revision of ['refs/convert/parquet', 'refs%2Fconvert%2Fparquet', '~parquet']) {
    const { sources } = await resolved(new Project(), [`hf://datasets/dairy/paged@${revision}/data/*/c.txt`]);
    assert.is(sources.length, 2);
  }
  const tokens = hub.requests.filter(({ isHub }) => !isHub).map(({ headers }) => headers.authorization);
  assert.equal(new Set(tokens), new Set([undefined]));
});

test('recorded answers give the same keys in another folder, with no file and no request', async () => {
  const patterns = ['data/*.txt', `${REPO}/data/*.parquet`, `${REPO}/data/fr`];
  const { sources, resolutions } = await resolved(new Project(undefined, FILES), patterns);
  const recorded = JSON.parse(JSON.stringify(resolutions));
  const other = new Project(undefined, { 'data/a.txt': 'a.txt\r\n' });
  assert.match(await failureOf(resolved(other, patterns, recorded)), 'data/a.txt has changed');
  rmSync(other.at('data/a.txt'));
  hub.requests = [];
  const replay = await resolved(other, patterns, recorded);
  assert.equal(canonical(replay.sources), canonical(sources));
  assert.equal(JSON.stringify(replay.resolutions), JSON.stringify(resolutions));
  assert.equal(hub.requests, []);
  assert.match(await failureOf(resolved(other, ['data/*.md'], recorded)), 'no file matches');
});

test.run();
