import { existsSync, readdirSync, rmSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { Random } from '../../lib/algorithms/random.js';
import { CORPUS_STAGES, crawlFiles, USER_FILES } from './corpus.js';
import { Project } from './project.js';

export async function until(isTrue: () => unknown, everyMs = 10) {
  while (!(await isTrue())) await setTimeout(everyMs);
}

export function filesIn(folder: string) {
  return existsSync(folder)
    ? readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.includes('/'))
    : [];
}

/** The store names a shard by its hash, so two stores with the same names hold the same bytes, if `verify` agrees. */
export function shardsIn(project: Project, artifacts: string) {
  return filesIn(project.at(`${artifacts}/objects`))
    .filter((name) => name.endsWith('.parquet'))
    .sort();
}

/** A project whose undisturbed run is in `calm`. */
export async function calmProject(stages: object = CORPUS_STAGES) {
  const project = new Project(stages, { ...crawlFiles(3, 60), ...USER_FILES });
  await project.run('--artifacts', 'calm');
  return project;
}

export async function assertAsCalm(project: Project, artifacts = 'artifacts') {
  assert.equal(shardsIn(project, artifacts), shardsIn(project, 'calm'));
  await project.succeed('verify', '--quick', '--artifacts', artifacts);
}

/** Kills a run at random moments, restarting it each time, and checks each time it ends. Returns how often it ended. */
export async function killRepeatedly(project: Project, kills: number, killsInOneRun: number) {
  const random = new Random(1);
  const records = (artifacts = 'artifacts') => filesIn(project.at(`${artifacts}/tasks`)).length;
  const tasks = records('calm');
  let endings = 0;
  for (let killed = 0; killed < kills; endings++) {
    rmSync(project.at('artifacts'), { recursive: true, force: true });
    // A moment is a number of finished tasks and a few milliseconds more, so the moments spread over the stages on any machine.
    const moments = Array.from({ length: killsInOneRun }, () => random.below(tasks - 1)).sort((a, b) => a - b);
    for (const moment of moments) {
      const { child, ended } = project.start();
      const least = Math.max(moment, records() + 1);
      await until(() => child.exitCode !== null || records() >= least, 2);
      await setTimeout(random.below(8));
      child.kill('SIGKILL');
      const status = await ended;
      if (status === null) killed++;
      else assert.is(status, 0);
    }
    const missing = tasks - records();
    const stages: { ran: number }[] = Object.values(await project.run());
    assert.is(
      stages.reduce((total, { ran }) => total + ran, 0),
      missing,
      'the next run does only what is missing',
    );
    await assertAsCalm(project);
  }
  return endings;
}
