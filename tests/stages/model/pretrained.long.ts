import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { miniatureModel } from '../../support/datasets.js';
import { Project } from '../../support/project.js';

const [OLD, NEW] = ['a', 'b'].map((digit) => digit.repeat(40));
const folder = await miniatureModel();

/** The commits differ in their config, and in the first byte of their last weight. */
function fileAt(commit: string, name: string) {
  const bytes = readFileSync(join(folder, name.replace('pytorch_model.bin', 'model.safetensors')));
  if (name === 'model.safetensors') bytes[bytes.length - 4] = commit.charCodeAt(0);
  if (name !== 'config.json') return bytes;
  return Buffer.from(JSON.stringify({ ...JSON.parse(String(bytes)), layer_norm_eps: commit === OLD ? 1e-6 : 1e-7 }));
}

const hub = {
  main: NEW,
  namesCommits: true,
  hasPickle: false,
  failsAt: '',
  requests: [] as string[],
  afterRequest: () => {},
};
/** The status and error code of each name that the hub refuses. */
const REFUSALS: Record<string, [number, string]> = {
  other: [401, 'RepoNotFound'],
  gated: [403, 'GatedRepo'],
  empty: [404, 'EntryNotFound'],
  v9: [404, 'RevisionNotFound'],
};
/** A hub that has only a pickle offers the same bytes under its name. */
const has = (name: string) =>
  /\.(bin|safetensors)$/.test(name) ? name.endsWith('.bin') === hub.hasPickle : existsSync(join(folder, name));
const tokens: (string | undefined)[] = [];
const server = createServer(({ url = '', headers }, response) => {
  hub.requests.push(url);
  tokens.push(headers.authorization);
  const [status, code] = url.split('/').flatMap((step) => REFUSALS[step] ?? []);
  if (status) return void response.writeHead(Number(status), { 'x-error-code': code }).end('No.');
  const [revision, name] = url.split('/').slice(-2);
  const commit = revision === 'main' ? hub.main : revision;
  hub.afterRequest();
  if (url.startsWith('/cdn/')) response.writeHead(name === hub.failsAt ? 410 : 200).end(fileAt(commit, name));
  else if (!url.startsWith('/org/model/')) response.writeHead(404).end();
  else if (!has(name)) response.writeHead(404, { 'x-error-code': 'EntryNotFound' }).end();
  else {
    const named = hub.namesCommits ? { 'x-repo-commit': commit } : {};
    response.writeHead(302, { location: `/cdn/${commit}/${name}`, ...named }).end();
  }
});
await once(server.listen(0, '127.0.0.1'), 'listening');

function newProject(state: Partial<typeof hub>) {
  Object.assign(
    hub,
    { main: NEW, namesCommits: true, hasPickle: false, failsAt: '', requests: [], afterRequest() {} },
    state,
  );
  const project = new Project({ model: { use: 'pretrained', hub: 'org/model' } });
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  project.env = { HF_ENDPOINT: endpoint, HF_HUB_CACHE: project.at('hub'), HF_HUB_OFFLINE: '', no_proxy: '127.0.0.1' };
  return project;
}

async function assertIsOf(commit: string, project: Project) {
  const made = await project.path('model');
  const epsilonIn = (config: Buffer) => JSON.parse(String(config)).layer_norm_eps;
  assert.is(epsilonIn(readFileSync(join(made, 'config.json'))), epsilonIn(fileAt(commit, 'config.json')));
  assert.is(readFileSync(join(made, 'model.safetensors')).at(-4), commit.charCodeAt(0));
}

test.after(() => {
  server.close().closeAllConnections();
});

test("an older commit's files in the cache are not joined to today's weights, and a second run asks nothing", async () => {
  const project = newProject({});
  project.write('hub/models--org--model/refs/main', OLD);
  for (const name of ['config.json', 'tokenizer.json'])
    project.write(`hub/models--org--model/snapshots/${OLD}/${name}`, fileAt(OLD, name));
  await project.run();
  await assertIsOf(NEW, project);
  hub.requests = [];
  assert.is((await project.run()).model.ran, 0);
  project.env.HF_HUB_OFFLINE = '1';
  assert.is((await project.run()).model.ran, 0);
  assert.equal(hub.requests, []);
});

test('a branch that moves between two downloads gives one commit, until --force follows it', async () => {
  const project = newProject({ main: OLD, afterRequest: () => Object.assign(hub, { main: NEW }) });
  await project.run();
  await assertIsOf(OLD, project);
  await project.run('--force', 'model');
  await assertIsOf(NEW, project);
});

test('a download whose commit is unknown stands if it is whole, and is not completed if it is not', async () => {
  const whole = newProject({ main: OLD, namesCommits: false });
  await whole.run();
  Object.assign(hub, { main: NEW, namesCommits: true, requests: [] });
  assert.equal([(await whole.run()).model.ran, hub.requests], [0, []]);

  const partial = newProject({ main: OLD, namesCommits: false, failsAt: 'model.safetensors' });
  await partial.fail(1);
  Object.assign(hub, { main: NEW, namesCommits: true, failsAt: '' });
  await partial.run();
  await assertIsOf(NEW, partial);
});

test("the hub's refusals are told apart", async () => {
  const project = newProject({});
  const stages = ['other', 'gated', 'empty'].map((name) => [name, { use: 'pretrained', hub: `org/${name}` }]);
  project.stages({ ...Object.fromEntries(stages), old: { use: 'pretrained', hub: 'org/model', revision: 'v9' } });
  Object.assign(project.env, { HF_TOKEN: 'hf_withheld', HF_HUB_DISABLE_IMPLICIT_TOKEN: '1' });
  tokens.length = 0;
  const told = await project.fail(1, '--keep-going', '--workers', '1');
  assert.match(told, /no model org\/other, or it is private.*unset HF_HUB_DISABLE_IMPLICIT_TOKEN/);
  assert.match(told, 'org/gated is gated');
  assert.match(told, 'org/empty at main has no config.json');
  assert.match(told, 'org/model has no revision "v9"');
  assert.equal([...new Set(tokens)], [undefined]);
});

test('with no PyTorch, a model that has only a pickle is refused before that is downloaded', async () => {
  const project = newProject({ hasPickle: true });
  Object.assign(project.env, { XDG_CACHE_HOME: project.at('empty'), AFFINAGE_PYTHON: '' });
  assert.match(await project.fail(1), /only as pytorch_model\.bin.*affinage setup --runtime pytorch/);
  // The one request is the question whether the file exists.
  assert.is(hub.requests.filter((url) => url.startsWith('/cdn/') && url.endsWith('.bin')).length, 1);
});

test('the cache and the token are found under ~, and under the older names of their variables', async () => {
  const project = newProject({});
  const paths = { HUGGINGFACE_HUB_CACHE: '~/models', HF_HOME: '$HOME/hf', HOME: project.folder };
  Object.assign(project.env, paths, { HF_HUB_CACHE: undefined, HF_TOKEN: '' });
  project.write('hf/token', 'hf_stored\n');
  project.write(`models/models--org--model/snapshots/${NEW}/model.safetensors`, fileAt(NEW, 'model.safetensors'));
  tokens.length = 0;
  await project.run();
  assert.not(hub.requests.some((url) => url.endsWith('.safetensors')));
  assert.equal([...new Set(tokens)], ['Bearer hf_stored']);
});

test.run();
