import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { DataError, UsageError } from '../../../lib/errors.js';
import type { Resources } from '../../task/spec.js';

/** Slurm's own commands. Values travel as arguments, never through a shell, so they stay text. */

/** The same for every job: its arguments are the log's folder, then the command. */
const JOB_SCRIPT = '#!/bin/sh\nexec >>"$1/$SLURM_ARRAY_TASK_ID.log" 2>&1\nshift\nexec "$@"\n';
const DEFAULT_ARRAY_LIMIT = 1001;
/** A full queue or a busy controller, which time mends. */
const PASSING_REFUSAL = /MaxSubmit|job submit limit|temporarily|timed out|Unable to contact/i;
const RETRY_MS = 30_000;
const MOST_RETRIES = 120;

async function slurm(program: string, args: string[]): Promise<string> {
  for (let retries = 0; ; retries++) {
    try {
      return (await promisify(execFile)(program, args, { maxBuffer: Number.POSITIVE_INFINITY })).stdout;
    } catch (error) {
      const { code, stderr = '' } = error as { code?: unknown; stderr?: string };
      if (code === 'ENOENT') throw new UsageError(`--executor slurm needs ${program}, which is not on the PATH`);
      if (!PASSING_REFUSAL.test(stderr) || retries === MOST_RETRIES)
        throw new DataError(`${program} failed: ${stderr.trim()}`);
      await setTimeout(RETRY_MS);
    }
  }
}

export async function arrayLimit(): Promise<number> {
  return Number(
    /^MaxArraySize\s*=\s*(\d+)/m.exec(await slurm('scontrol', ['show', 'config']))?.[1] ?? DEFAULT_ARRAY_LIMIT,
  );
}

export interface Submission {
  readonly name: string;
  readonly folder: string;
  readonly jobs: number;
  readonly mostAtOnce?: number;
  readonly resources: Resources;
  readonly command: readonly string[];
}

export async function submitArray({ name, folder, jobs, mostAtOnce, resources, command }: Submission): Promise<void> {
  const { cpus, memory, gpus, time, partition, account } = resources;
  const options = {
    'job-name': name,
    array: `0-${jobs - 1}${mostAtOnce ? `%${mostAtOnce}` : ''}`,
    // Slurm reads % in this path as a pattern, so the script opens its own log.
    output: '/dev/null',
    'cpus-per-task': cpus,
    mem: memory && `${Math.ceil(memory / 2 ** 20)}M`,
    gres: gpus && `gpu:${gpus}`,
    time,
    partition,
    account,
  };
  const flags = Object.entries(options).flatMap(([option, value]) => (value ? `--${option}=${value}` : []));
  const script = join(folder, 'job.sh');
  writeFileSync(script, JOB_SCRIPT);
  // We resubmit lost tasks ourselves, without those that had finished.
  await slurm('sbatch', [...flags, '--no-requeue', script, folder, ...command]);
}

/** The user's jobs that are waiting or running, as `name index`. */
export async function queuedJobs(): Promise<Set<string>> {
  return new Set((await slurm('squeue', ['--me', '--all', '--noheader', '--array', '--format=%j %K'])).split('\n'));
}

export async function cancel(name: string): Promise<void> {
  await slurm('scancel', [`--name=${name}`]);
}
