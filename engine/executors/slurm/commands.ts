import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { DataError, messageOf, UsageError } from '../../../lib/messages/errors.js';
import type { Resources } from '../../task/spec.js';
import { SCRIPT_FILE } from './array.js';

/** Slurm's own commands. Values travel as arguments, never through a shell, so they stay text. */

/** The same for every job: its arguments are the log's folder, then the command. */
const JOB_SCRIPT = `#!/bin/sh\nexec >>"$1/\${SLURM_ARRAY_TASK_ID:-0}.log" 2>&1\nshift\nexec "$@"\n`;
const DEFAULT_ARRAY_LIMIT = 1001;
/** The messages of a controller that is busy or restarting. The command is tried again later. */
const PASSING_FAULT = /temporarily|timed out|Unable to contact/i;
/** Every refusal by policy has the words "job submit limit". Only the reason on the line before tells a full queue. */
const SUBMIT_LIMIT = /(Max|Grp)Submit/;
const SHARED_SUBMIT_LIMIT = /GrpSubmit|PerAccount/;
const RETRY_MS = 30_000;
const MOST_RETRIES = 120;
const CANCEL_MS = 5000;

type Variables = Readonly<Record<string, string>>;

/** How the code that runs a Slurm command hears of delays, and stops waiting. */
export interface Caller {
  readonly signal: AbortSignal;
  note(message: string): void;
}

/** The array would take the number of jobs in the queue past a limit. */
export class QueueFull extends DataError {
  /** Whether other users' jobs count towards the limit. */
  get isShared(): boolean {
    return SHARED_SUBMIT_LIMIT.test(this.message);
  }
}

async function once(program: string, args: string[], signal: AbortSignal, variables: Variables = {}): Promise<string> {
  const options = { env: { ...process.env, ...variables }, maxBuffer: Number.POSITIVE_INFINITY, signal };
  try {
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    const { code, stderr = '' } = error as { code?: unknown; stderr?: string };
    if (code === 'ENOENT') throw new UsageError(`--executor slurm needs ${program}, which is not on the PATH`);
    const message = `${program} failed: ${stderr.trim() || 'it gave no answer'}`;
    throw SUBMIT_LIMIT.test(stderr) ? new QueueFull(message) : new DataError(message);
  }
}

async function slurm(
  program: string,
  args: string[],
  { signal, note }: Caller,
  variables?: Variables,
): Promise<string> {
  for (let retries = 0; ; retries++) {
    try {
      return await once(program, args, signal, variables);
    } catch (error) {
      if (!PASSING_FAULT.test(messageOf(error)) || retries === MOST_RETRIES) throw error;
      if (retries === 0) note(`trying again for up to an hour, since ${messageOf(error)}`);
      await setTimeout(RETRY_MS, undefined, { signal });
    }
  }
}

/** The most jobs in an array. It is 0 where the site has turned arrays off. */
export async function arrayLimit(caller: Caller): Promise<number> {
  const config = await slurm('scontrol', ['show', 'config'], caller);
  const size = /^MaxArraySize\s*=\s*(\d+)/m.exec(config)?.[1] ?? DEFAULT_ARRAY_LIMIT;
  const tasks = /^SchedulerParameters\s*=.*\bmax_array_tasks=(\d+)/im.exec(config)?.[1] ?? size;
  return Math.min(Number(size), Number(tasks));
}

export interface Submission {
  readonly name: string;
  readonly folder: string;
  /** Without it, one plain job is submitted. */
  readonly jobs?: number;
  readonly mostAtOnce?: number;
  readonly resources: Resources;
  readonly command: readonly string[];
  /** What the jobs must have in their environment. The values are secret, so they never appear among the arguments. */
  readonly variables: Variables;
}

/** Adds the names to what the site's `SBATCH_EXPORT` passes on, which is often nothing. */
function exported(names: readonly string[]): string | undefined {
  if (names.length === 0) return undefined;
  const usual = (process.env.SBATCH_EXPORT || 'ALL').split(',').filter((name) => !/^(NONE|NIL)$/i.test(name));
  return (usual.some((name) => /^ALL$/i.test(name)) ? usual : [...usual, ...names]).join(',');
}

export async function submitArray(submission: Submission, caller: Caller): Promise<void> {
  const { name, folder, jobs, mostAtOnce, resources, command, variables } = submission;
  const { nodes, cpus, memory, gpus, time, partition, account, qos, constraint } = resources;
  const options = {
    'job-name': name,
    array: jobs && `0-${jobs - 1}${mostAtOnce ? `%${mostAtOnce}` : ''}`,
    // Slurm reads % in this path as a pattern, so the script opens its own log.
    output: '/dev/null',
    nodes,
    'ntasks-per-node': nodes && 1,
    'cpus-per-task': cpus,
    mem: memory && `${Math.ceil(memory / 2 ** 20)}M`,
    gres: gpus && `gpu:${gpus}`,
    time,
    partition,
    account,
    qos,
    constraint,
    export: exported(Object.keys(variables)),
  };
  const flags = Object.entries(options).flatMap(([option, value]) => (value ? `--${option}=${value}` : []));
  const script = join(folder, SCRIPT_FILE);
  writeFileSync(script, JOB_SCRIPT);
  // We resubmit lost tasks ourselves, without those that had finished.
  await slurm('sbatch', [...flags, '--no-requeue', script, folder, ...command], caller, variables);
}

/** The user's jobs that are waiting or running, as `name index`, and why each waits. A plain job has the index 0. */
export async function queuedJobs(caller: Caller): Promise<Map<string, string>> {
  const lines = await slurm('squeue', ['--me', '--all', '--noheader', '--array', '--format=%j %K %r'], caller);
  const jobs = lines
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '));
  return new Map(jobs.map(([name, index, reason = '']) => [`${name} ${Number(index) || 0}`, reason]));
}

/** Unless a site says otherwise, Slurm accepts a job that breaks a limit on single jobs, and lets it wait for ever. */
export function canNeverStart(reason: string): boolean {
  return /^(Partition(TimeLimit|Config)|BadConstraints|(QOS|Account)NotAllowed|(QOS|Assoc)Max\w+Per(Job|Node)|QOSMin)/.test(
    reason,
  );
}

/** It is tried once and briefly, since the user is waiting for the command to end. */
export async function cancel(name: string): Promise<void> {
  await once('scancel', [`--name=${name}`], AbortSignal.timeout(CANCEL_MS));
}
