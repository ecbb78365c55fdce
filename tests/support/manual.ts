import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import glob from 'fast-glob';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { loadPipeline } from '../../engine/pipeline/pipeline.js';
import { builtInStages } from '../../stages/index.js';
import { miniatureModel } from './datasets.js';
import { BASE_STAGES, exampleFiles, SMALLER } from './examples.js';
import { BIN, Project, ROOT } from './project.js';

// Runs a page's examples in order, in a folder of their own. docs/contributing.md says what a fence may add.

const CANNOT_RUN = ['online', 'cluster', 'clone'];
const model = await miniatureModel();
const files = exampleFiles();

/** The text of each page of the manual in a checkout. */
export function pagesIn(root: string) {
  const pages = glob.sync(['README.md', 'docs/*.md'], { cwd: root }).sort();
  return new Map(pages.map((page) => [page, readFileSync(join(root, page), 'utf8')]));
}

export function examplesIn(page: string) {
  return [...page.matchAll(/^```(sh|yaml|js)(?: (.+))?\n([\s\S]*?)^```/gm)];
}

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

export async function runExamples(page: string) {
  const project = newProject();
  for (const [, language, mark, text] of examplesIn(page)) {
    if (CANNOT_RUN.includes(mark)) {
      if (language === 'yaml') await runPipeline(project, text, 'plan');
    } else if (mark === 'bucket') {
      // Even a plan would ask the real service for a listing, so the file is only checked.
      project.write('remote.yaml', text);
      await loadPipeline({ file: 'remote.yaml', set: [], workingFolder: project.folder }, builtInStages);
    } else if (mark) project.write(mark, text);
    else if (language === 'yaml') await runPipeline(project, text, 'run');
    else if (language === 'sh') await runCommands(project, text);
    else assert.unreachable('a script needs the name of its file');
  }
}
