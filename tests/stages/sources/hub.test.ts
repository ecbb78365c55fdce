import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { miniatureModel } from '../../support/datasets.js';
import { HUB_TOKEN, HubServer } from '../../support/hub-server.js';
import { Project } from '../../support/project.js';
import { filesUnder } from '../../support/small.js';
import { wideParquet } from '../../support/wide-parquet.js';

const hub = await HubServer.start();
const read = (files: string | string[], more = {}) => ({ use: 'read', files, columns: [], ...more });

function projectOf(stages: object, files = {}) {
  const project = new Project(stages, files);
  project.env = { ...hub.env };
  return project;
}

test('a gated dataset is read through pages and redirects, and its token goes to the hub alone', async () => {
  const files = { 'data/a.parquet': wideParquet(), 'data/b é.jsonl': '{"text":"comté"}\n', 'data/c/d.txt': 'bleu\n' };
  const others = { 'data/README.md': '', 'data/_SUCCESS': '', 'data/old.txt': 'no\n', 'other.txt': 'no\n' };
  hub.commit('datasets/dairy/gated', { ...files, ...others }, { access: 'gated' });
  hub.pageSize = 2;
  const project = projectOf({ docs: read(['hf://datasets/dairy/gated/data', '!old.*']) });
  assert.match(await project.fail(1), /hf:\/\/datasets\/dairy\/gated@\w+\/data\/.*dairy\/gated is gated.*set HF_TOKEN/);

  project.env.HF_TOKEN = HUB_TOKEN;
  Object.assign(hub, { requests: [], sent: 0 });
  const { stderr } = await project.affinage('run', 'pipeline.yaml');
  assert.match(stderr, '3 files match hf://datasets/dairy/gated/data');
  assert.ok(hub.sent < files['data/a.parquet'].length / 5, `${hub.sent} bytes were sent`);
  assert.equal(
    new Set(hub.requests.map(({ isHub, headers }) => `${isHub} ${headers.authorization}`)),
    new Set([`true Bearer ${HUB_TOKEN}`, 'false undefined']),
  );
  const local = projectOf({ docs: read('data') }, files);
  await local.run();
  assert.equal(await project.cat('docs'), await local.cat('docs'));
  for (const file of filesUnder(project.at('artifacts'))) assert.not.match(readFileSync(file, 'latin1'), HUB_TOKEN);
});

test('a branch is followed, an unchanged file reruns nothing, and no other revision stands in', async () => {
  const first = hub.commit('datasets/dairy/moving', { 'a.parquet': wideParquet({ hasIds: false }), 'b.txt': 'brie\n' });
  const at = (revision: string) => ({ docs: read(`hf://datasets/dairy/moving@${revision}/*.{parquet,txt}`) });
  const project = projectOf(at('main'));
  assert.is((await project.run()).docs.ran, 2);
  hub.commit('datasets/dairy/moving', { 'b.txt': 'tomme\ncantal\n' });
  assert.match(
    await project.succeed('plan', 'pipeline.yaml'),
    /files: hf:\/\/datasets\/dairy\/moving\/b\.txt has changed; down/,
  );
  hub.damage = (content) => Buffer.from(String(content).toUpperCase());
  assert.match(await project.fail(1), /b\.txt: the server gave other bytes than its listing names/);
  hub.damage = (content) => content;
  hub.sent = 0;
  const { docs } = await project.run();
  assert.equal([docs.ran, docs.rows, hub.sent], [1, 2002, 13]);

  project.stages(at(first));
  const before = (await project.run()).docs;
  assert.equal([before.ran, before.rows], [0, 2001]);
  project.stages(at('v9'));
  assert.match(await project.fail(1), /hf:\/\/datasets\/dairy\/moving@v9.*has no revision "v9"/);
  project.stages(at('main'));
  project.env.HF_HUB_OFFLINE = '1';
  assert.match((await project.affinage('run', 'pipeline.yaml')).stderr, 'going on with the files of an earlier run');
});

test('a model is read from the hub and from a folder at a URL, and a URL gives Parquet by ranges', async () => {
  const folder = await miniatureModel();
  const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
  const parquet = wideParquet();
  hub.commit('dairy/model', { ...files, 'a.parquet': parquet });
  const url = `${hub.url.replace('://', '://ana:S3CR3T@')}/dairy/model/resolve/main`;
  const project = projectOf({ docs: read(`${url}/a.parquet`) });
  hub.sent = 0;
  assert.is((await project.run()).docs.rows, 2000);
  assert.ok(hub.sent < parquet.length / 5, `${hub.sent} bytes were sent`);

  const model = (path: string) => ({ use: 'pretrained', path });
  project.stages({ local: model(folder), hub: model('hf://dairy/model@main'), web: model(url) });
  await project.run();
  const stores = filesUnder(project.at('artifacts')).map((file) => readFileSync(file, 'latin1'));
  assert.not.match(stores.join(), 'S3CR3T');
  // The same files make the same task, which ran for one of the three.
  assert.is(stores.filter((text) => text.includes('"phase":"convert"')).length, 1);
});

test.run();
