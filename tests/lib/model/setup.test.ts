import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, ROOT } from '../../support/project.js';
import { failureOf } from '../../support/reading.js';

const test = suite('setting up TensorFlow');

/** A machine with an empty cache, whose only programs are these shell scripts. */
function machine(programs: Record<string, string>) {
  const project = new Project();
  for (const [name, script] of Object.entries(programs)) {
    project.write(
      `bin/${name}`,
      `#!/bin/sh\nPATH=/bin:/usr/bin\necho ${name} >> "${project.at('calls')}"\n${script}\n`,
    );
    chmodSync(project.at(`bin/${name}`), 0o755);
  }
  project.env = { PATH: project.at('bin'), XDG_CACHE_HOME: project.at('cache'), CXX: '' };
  return project;
}

const micromamba = 'sleep 0.3; mkdir -p "$4"';
const addon = new Project(undefined, {
  'addon.c': 'void *napi_register_module_v1(void *env, void *exports) { return exports; }',
});
execFileSync('gcc', ['-shared', '-fPIC', 'addon.c', '-o', 'addon.node'], { cwd: addon.folder });
const compiler = `for output; do :; done; cp "${addon.at('addon.node')}" "$output"`;
const brokenCompiler = 'for output; do :; done; echo no library > "$output"';
/** Like npm 12, it runs an install script only if the project's `allowScripts` names the package. */
const npm12 = `folder="$3/node_modules/@tensorflow/tfjs-node-gpu/lib/napi-v8"; mkdir -p "$folder"
if grep -q '"allowScripts":{"@tensorflow/tfjs-node-gpu":true' "$3/package.json"; then cp "${addon.at('addon.node')}" "$folder/tfjs_binding.node"; fi`;

async function environmentOn(project: Project) {
  const module = pathToFileURL(join(ROOT, 'dist/lib/model/runtimes/tensorflow/setup.js'));
  const script = `import('${module}').then((m) => m.tensorFlowEnvironment(() => {})).then(JSON.stringify).then(console.log)`;
  return JSON.parse((await promisify(execFile)(process.execPath, ['-e', script], { env: project.env })).stdout);
}

test('two processes at once install it once, and a lost file is made again', async () => {
  const project = machine({ micromamba, 'g++': compiler });
  project.env.TF_CPP_MIN_LOG_LEVEL = '1';
  const [first, second] = await Promise.all([environmentOn(project), environmentOn(project)]);
  assert.equal(first, second);
  assert.is(first.TF_CPP_MIN_LOG_LEVEL, '1');
  assert.is(project.read('calls'), 'micromamba\ng++\n');
  rmSync(first.AFFINAGE_TENSORFLOW_BINDING);
  await environmentOn(project);
  assert.is(project.read('calls'), 'micromamba\ng++\n'.repeat(2));
});

test('a source that fails, or whose binding does not load, leads to the next', async () => {
  const project = machine({ micromamba: 'exit 1', conda: micromamba, 'g++': brokenCompiler, npm: npm12 });
  assert.match((await environmentOn(project)).AFFINAGE_TENSORFLOW_BINDING, 'napi-v8');
  assert.is(project.read('calls'), 'micromamba\nconda\ng++\nnpm\n');
});

test('a binding that does not load is never recorded', async () => {
  const project = machine({ micromamba: 'mkdir -p "$4"', 'g++': brokenCompiler });
  for (let run = 0; run < 2; run++)
    assert.match((await failureOf(environmentOn(project))).message, /With micromamba: the binding does not load/);
  assert.is(project.read('calls'), 'micromamba\ng++\n'.repeat(2));
});

test('it says what is missing and how to get it', async () => {
  const cases: [Project, string[], string][] = [
    [machine({ micromamba }), [], 'g++ is not on the PATH'],
    [machine({ npm: 'echo no route >&2; exit 1' }), [], 'npm failed:\nno route'],
    [machine({}), ['--prefix', 'elsewhere'], 'elsewhere has no include/tensorflow/c/c_api.h'],
  ];
  for (const [project, args, cause] of cases) {
    const { status, stderr } = await project.affinage('setup', ...args);
    assert.is(status, 1);
    assert.match(stderr, cause);
    assert.match(stderr, 'affinage setup --prefix FOLDER');
  }
});

test.run();
