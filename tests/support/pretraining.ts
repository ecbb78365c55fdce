import { readdirSync, readFileSync } from 'node:fs';
import glob from 'fast-glob';
import { miniatureModel, TREEBANK } from './datasets.js';
import { Project } from './project.js';

/** A project whose stage `model` trains on the sentences of the demo's treebank. Other stages may be added. */
export async function pretrainingProject(settings: object = {}, others: object = {}) {
  const sentences = readFileSync(TREEBANK.train, 'utf8').match(/(?<=# text = ).*/g) ?? [];
  const folder = await miniatureModel();
  const project = new Project(
    {
      published: { use: 'pretrained', path: folder },
      text: { use: 'read', files: 'text.txt' },
      tokens: { use: 'tokenize', from: 'text', tokenizer: 'published' },
      packed: { use: 'pack', from: 'tokens', length: 40, validation: 0.2 },
      masked: { use: 'mask', from: 'packed', unit: 'subword', rate: 0.3 },
      shards: { use: 'shard', from: 'masked' },
      model: { use: 'train', from: 'shards', size: 'tiny', steps: 60, batch: 6, start: 'random', ...settings },
      ...others,
    },
    { 'text.txt': `${sentences.join('\n')}\n` },
  );
  // Other tests run beside these, and threads that wait for one another would waste the cores.
  project.env = { TF_NUM_INTRAOP_THREADS: '1', TF_NUM_INTEROP_THREADS: '1', TEST_PROJECT: project.folder };
  return project;
}

/** Arguments that change parameters of the stage `model`. */
export const withModel = (settings: object) =>
  Object.entries(settings).flatMap(([name, value]) => ['--set', `model.${name}=${value}`]);

export const checkpointsOf = (project: Project, pattern = 'checkpoint-v*') =>
  glob.sync(`artifacts/work/*/${pattern}`, { cwd: project.folder, onlyDirectories: true });

export const lastCheckpointOf = (project: Project) =>
  Math.max(0, ...checkpointsOf(project).map((name) => Number(name.split('-').at(-1))));

/** The processes that a project's commands started, whose command line matches, from the first started. */
export function processesOf(project: Project, command = /./) {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  const matches = (pid: number) => {
    try {
      const [variables, line] = ['environ', 'cmdline'].map((name) => readFileSync(`/proc/${pid}/${name}`, 'utf8'));
      return variables.includes(`TEST_PROJECT=${project.folder}\0`) && command.test(line);
    } catch {
      return false;
    }
  };
  return pids.filter(matches).sort((left, right) => left - right);
}

export const driversOf = (project: Project) => processesOf(project, /^[^\0]*python[^\0]*\0[^\0]*driver/);
