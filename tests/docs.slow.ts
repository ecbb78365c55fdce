import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import glob from 'fast-glob';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { miniatureModel } from './support/datasets.js';
import { BASE_STAGES, exampleFiles, SMALLER } from './support/examples.js';
import { BIN, Project, ROOT } from './support/project.js';

// Runs each page's examples in order, in a folder of its own. docs/contributing.md says what a fence may add.

const CANNOT_RUN = ['online', 'cluster', 'clone'];
const pages = glob.sync(['README.md', 'docs/*.md'], { cwd: ROOT }).sort();
const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const model = await miniatureModel();
const files = exampleFiles();

function newProject() {
  const project = new Project(undefined, files);
  cpSync(model, project.at('camembert-base'), { recursive: true });
  mkdirSync(project.at('node_modules/.bin'), { recursive: true });
  symlinkSync(ROOT, project.at('node_modules/affinage'));
  symlinkSync(BIN, project.at('node_modules/.bin/affinage'));
  return project;
}

/** An example of a few stages may refer to those of `BASE_STAGES`. */
async function runPipeline(project: Project, example: string, command: string) {
  const text = SMALLER.reduce((text, [size, smaller]) => text.replaceAll(size, smaller), example);
  const parsed = parse(text);
  if (parsed.stages) {
    project.write('pipeline.yaml', text);
    await project.succeed(command, 'pipeline.yaml');
  } else {
    project.write('part.yaml', JSON.stringify({ stages: { ...BASE_STAGES, ...parsed } }));
    await project.succeed(command, 'part.yaml', ...Object.keys(parsed));
  }
}

async function runCommands(project: Project, commands: string) {
  if (commands.includes('pipeline.yaml') && !commands.includes('init') && !existsSync(project.at('pipeline.yaml')))
    project.stages(BASE_STAGES);
  const PATH = [project.at('node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(delimiter);
  const options = { cwd: project.folder, env: { ...process.env, PATH }, maxBuffer: 2 ** 26 };
  await promisify(execFile)('bash', ['-euo', 'pipefail', '-c', commands], options);
}

for (const page of pages) {
  const examples = [...textOf(page).matchAll(/^```(sh|yaml|js)(?: (.+))?\n([\s\S]*?)^```/gm)];
  if (examples.length === 0) continue;
  test(`the examples of ${page} run`, async () => {
    const project = newProject();
    for (const [, language, mark, text] of examples) {
      if (CANNOT_RUN.includes(mark)) {
        if (language === 'yaml') await runPipeline(project, text, 'plan');
      } else if (mark) project.write(mark, text);
      else if (language === 'yaml') await runPipeline(project, text, 'run');
      else if (language === 'sh') await runCommands(project, text);
      else assert.unreachable('a script needs the name of its file');
    }
  });
}

test('every link leads to a file, and to a heading in it', () => {
  const anchorOf = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d -]/gu, '')
      .replaceAll(' ', '-');
  for (const page of pages) {
    for (const [link, path, anchor] of textOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(ROOT, target)), `${page}: ${link}`);
      if (anchor)
        assert.ok((textOf(target).match(/(?<=^#+ ).*/gm) ?? []).map(anchorOf).includes(anchor), `${page}: ${link}`);
    }
  }
});

test.run();
