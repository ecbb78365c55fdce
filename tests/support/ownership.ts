import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { Random } from '../../lib/algorithms/random.js';
import { jsonLines, prose } from './prose.js';
import { json, MODEL_STAGES, SMALL_STAGES, smallProject } from './small.js';

const PIPELINES = ['a.yaml', 'b.yaml'];
const VARIANTS = [[], ['--set', 'unique.normalize=ccnet'], ['--set', 'docs.store=false'], ['--set', 'out.format=text']];
const AREAS = ['work', 'tmp', 'runs', 'claims', 'slurm', 'objects/ab', 'tasks', 'folders', 'log', 'lists', 'reports'];
const NAMES = ['notes.txt', 'data.json', 'part-00007.parquet', '.hidden', 'deep/thesis.tex', 'ab', '0.log'];

/**
 * Runs random commands on two pipelines that share a store, and keeps putting foreign files in and around the store
 * and the exports. Those must stay as they are, and every tagged run and every model must still open.
 */
export async function checkOwnership(seed: number, commands: number) {
  const random = new Random(seed);
  const pick = <Item>(items: Item[]) => items[random.below(items.length)];
  const pipelineOf = (to: string, more = {}) =>
    JSON.stringify({ stages: { ...SMALL_STAGES, out: { use: 'export', from: 'unique', to }, ...more } });
  const project = smallProject(undefined, {
    'a.yaml': pipelineOf('out/a'),
    'b.yaml': pipelineOf('out/b', MODEL_STAGES),
  });
  const foreign = new Map<string, string>();
  const kept: { args: string[]; rows: string }[] = [];

  function plant() {
    const folders = ['artifacts', 'out'].flatMap((top) =>
      readdirSync(project.at(top), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isDirectory())
        .map((entry) => join(entry.parentPath, entry.name)),
    );
    const special = ['.', 'artifacts', 'out/a', 'out/b', ...AREAS.map((area) => `artifacts/${area}`)];
    const folder = random.below(2) ? pick(folders) : project.at(pick(special));
    const name = pick(NAMES);
    // The store's own folders have such names, so a file of that name would be in its way.
    const path = join(folder, name === 'ab' && folder.includes('artifacts') ? 'abc' : name);
    if (existsSync(path)) return;
    mkdirSync(dirname(path), { recursive: true });
    foreign.set(path, `mine ${random.uint32()}`);
    writeFileSync(path, foreign.get(path) as string);
  }

  async function keep(file: string, stage: string, at: string) {
    const args = ['cat', file, stage, '--at', at];
    kept.push({ args, rows: await project.succeed(...args) });
  }

  async function run(file: string, ...args: string[]) {
    await project.succeed('run', file, ...args);
    const [{ id, stages }] = (await json(project, 'log', file)).runs;
    if (stages.model) await keep(file, 'model', id);
  }

  const steps = [
    (file: string) => run(file, 'out', ...pick(VARIANTS)),
    (file: string) => run(file, 'docs', '--force', ...pick(VARIANTS)),
    (file: string) => run(file, ...pick(VARIANTS)),
    (file: string) => {
      project.write('in/b.jsonl', jsonLines(prose(20, random.uint32())));
      return run(file, 'out', '--overwrite');
    },
    async (file: string) => {
      const name = `t${kept.length}`;
      await project.succeed('tag', file, name, '--at', 'last');
      await keep(file, 'unique', name);
    },
    (file: string) => project.succeed('gc', file, '--yes', ...pick(VARIANTS)),
    (file: string) => project.succeed('path', file, 'unique', '--at', 'last'),
    (file: string) => project.succeed('report', file, 'out'),
    () => project.succeed('verify', '--quick'),
  ];

  for (const file of PIPELINES) await run(file);
  await steps[4]('a.yaml');
  for (let done = 0; done < commands; done++) {
    for (let planted = 0; planted < 6; planted++) plant();
    await pick(steps)(pick(PIPELINES));
  }
  // Nothing that was kept is reached by today's files any more.
  await steps[3]('a.yaml');
  await project.succeed('gc', ...PIPELINES, '--yes');
  for (const { args, rows } of kept) assert.is(await project.succeed(...args), rows, `${args}, seed ${seed}`);
  for (const { args } of kept.filter(({ args }) => args[2] === 'model'))
    await project.succeed('path', ...args.slice(1));
  await project.succeed('gc', 'a.yaml', '--all', '--yes');
  for (const { args, rows } of kept.filter(({ args }) => args[2] !== 'model'))
    assert.is(await project.succeed(...args), rows);
  for (const [path, content] of foreign) assert.is(readFileSync(path, 'utf8'), content, `${path}, seed ${seed}`);
}
