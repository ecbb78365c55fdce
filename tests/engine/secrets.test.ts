import { readdirSync, readFileSync } from 'node:fs';
import glob from 'fast-glob';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CrawlServer } from '../support/crawl-server.js';
import { onFakeSlurm } from '../support/fake-slurm.js';
import { Project } from '../support/project.js';

const SECRET = 'S3CR3T';
const BASIC = `Basic ${Buffer.from(`ana:${SECRET}/é`).toString('base64')}`;
const server = await CrawlServer.start();
const withPassword = (path: string) => `${server.url.replace('://', `://ana:${SECRET}%2F%C3%A9@`)}/${path}`;
const SIGNED = `b.txt?X-Amz-Expires=60&X-Amz-Signature=${SECRET}`;
server.files.set('a.txt', Buffer.from('Le comté vieillit.\n'));
server.files.set(SIGNED, Buffer.from('Le brie coule.\n'));

function assertNoSecretIn(project: Project, folder: string) {
  const files = glob.sync(`${folder}/**`, { cwd: project.folder });
  assert.ok(files.length > 0);
  assert.equal(
    files.filter((file) => readFileSync(project.at(file)).includes(SECRET)),
    [],
  );
}

test.after(() => server.stop());

test('credentials reach the server, and no message', async () => {
  const project = new Project({ text: { use: 'read', files: [withPassword('a.txt'), withPassword('gone.txt')] } });
  const told = await project.fail(1);
  assert.match(told, `${server.url}/gone.txt: the server answered 404`);
  assert.ok(server.requests.every(({ headers }) => headers.authorization === BASIC));
  const refused = await project.fail(2, '--set', `text.files=https://ana:${SECRET}/x@host/a.txt`);
  assert.match(refused, 'https://host/a.txt is not a valid URL');
  assert.not.match(told + refused, SECRET);
});

test("Slurm's jobs get their credentials from no file in the clear, and foreign files stay", async () => {
  const project = new Project({ text: { use: 'read', files: 'local.txt' } }, { 'local.txt': 'La tomme sèche.\n' });
  await project.run();
  const foreign = ['notes.txt', 'old/keys.json', 'affinage-0123456789ab'].map((name) => `artifacts/slurm/${name}`);
  for (const name of foreign) project.write(name, '7');
  onFakeSlurm(project);
  project.stages({ text: { use: 'read', files: [withPassword('a.txt'), `${server.url}/${SIGNED}`] } });
  assert.is((await project.run('--executor', 'slurm')).text.rows, 2);
  assertNoSecretIn(project, 'seen');
  assertNoSecretIn(project, 'artifacts');
  for (const name of foreign) assert.is(project.read(name), '7');
  const [array] = readdirSync(project.at('seen')).filter((name) => name.startsWith('affinage-'));
  assert.equal(readdirSync(project.at(`artifacts/slurm/${array}`)), ['mine.txt']);
});

test("HF_TOKEN reaches the hub from Slurm's jobs, and no file", async () => {
  const project = new Project({ model: { use: 'pretrained', hub: 'org/private' } });
  project.env = { HF_TOKEN: SECRET, HF_ENDPOINT: server.url, HF_HUB_CACHE: project.at('hub'), HF_HUB_OFFLINE: '' };
  onFakeSlurm(project);
  server.files.set('org/private/resolve/main/config.json', Buffer.from('{"model_type": "gpt2"}'));
  server.requests.length = 0;
  assert.match(await project.fail(1, '--executor', 'slurm'), 'another architecture');
  assert.ok(server.requests.every(({ headers }) => headers.authorization === `Bearer ${SECRET}`));
  assertNoSecretIn(project, 'seen');
  assertNoSecretIn(project, 'artifacts');
});

test.run();
