import { execFile } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, ROOT } from '../../support/project.js';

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
const compiler = 'for output; do :; done; touch "$output"';

async function environmentOn(project: Project) {
  const module = pathToFileURL(join(ROOT, 'dist/lib/model/runtime/setup.js'));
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
