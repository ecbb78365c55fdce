import { totalmem } from 'node:os';
import { memoised, sum } from '../../lib/algorithms/collections.js';
import { isPacked } from '../../lib/formats/file-names.js';
import { formatBytes } from '../../lib/messages/units.js';
import { filesIn } from '../task/key.js';
import type { FusedStage, TaskSpec } from '../task/spec.js';
import type { FileRef } from '../task/values.js';

/** What the command itself and each worker thread may come to hold, with shards of the usual size. */
const COMMAND_BYTES = 300_000_000;
const WORKER_BYTES = 600_000_000;
/** A worker's own allowance has room for a tokenizer or a word list. */
const SMALL_FILE_BYTES = 20_000_000;
/**
 * No file grows by more than this factor when it is loaded, so one that is far below the limit need not be opened to be
 * measured.
 */
const MOST_GROWTH = 20;
const USUAL_PACKING = 5;

interface LoadedFile {
  readonly name: string;
  /** The bytes that it takes in memory. */
  readonly size: number;
  /** Whether the workers hold it once between them. */
  readonly isShared: boolean;
}

/** The files that a worker holds in memory, such as a language detector, by their hashes. */
export type LoadedFiles = ReadonlyMap<string, LoadedFile>;

const sizes = new Map<string, Promise<Omit<LoadedFile, 'name'>>>();

function paramsOf({ params, fused }: Pick<FusedStage, 'params' | 'fused'>): unknown[] {
  return [params, ...fused.flatMap(paramsOf)];
}

async function sizeOf(file: FileRef): Promise<Omit<LoadedFile, 'name'>> {
  if (file.isShared) return { size: file.size * (isPacked(file.name) ? USUAL_PACKING : 1), isShared: true };
  if (file.size <= SMALL_FILE_BYTES / MOST_GROWTH) return { size: file.size, isShared: false };
  return memoised(sizes, file.sha256, async () => (await import('../../lib/formats/loaded-size.js')).loadedSize(file));
}

/** The files among a task's parameters, and those of the stages fused with it. A gather is one task, and may stream its own. */
export async function filesLoadedBy(task: TaskSpec): Promise<LoadedFiles> {
  const params = 'gathered' in task.input ? task.fused.flatMap(paramsOf) : paramsOf(task);
  const files = new Map<string, LoadedFile>();
  for (const file of filesIn(params)) {
    if (!('path' in file)) continue;
    const loaded = await sizeOf(file);
    if (loaded.size > SMALL_FILE_BYTES || file.isShared) files.set(file.sha256, { name: file.name, ...loaded });
  }
  return files;
}

export function workerBytes(files: LoadedFiles = new Map()): number {
  return bytesOfWorkers([files]);
}

/** What some workers hold between them, given the files of each. */
export function bytesOfWorkers(workers: readonly LoadedFiles[]): number {
  const held = workers.flatMap((files) => [...files]);
  const shared = new Map(held.filter(([, { isShared }]) => isShared));
  const own = held.filter(([, { isShared }]) => !isShared);
  return WORKER_BYTES * workers.length + sum([...shared, ...own], ([, { size }]) => size);
}

/** Slurm gives it in MiB. It may set its limit on a cgroup above ours, where Node does not look. */
function slurmAllocation(): number {
  const { SLURM_MEM_PER_NODE, SLURM_MEM_PER_CPU, SLURM_CPUS_ON_NODE } = process.env;
  return 2 ** 20 * (Number(SLURM_MEM_PER_NODE) || Number(SLURM_MEM_PER_CPU) * Number(SLURM_CPUS_ON_NODE));
}

/** The memory that the workers have between them. Without a budget, it is the machine's, the container's or the job's. */
export function roomWithin(budget: number | undefined): number {
  const limits = [totalmem(), process.constrainedMemory(), slurmAllocation()].filter((bytes) => bytes > 0);
  return (budget ?? Math.min(...limits)) - COMMAND_BYTES;
}

/** What to tell a user whose budget has no room for one worker with these files. */
export function shortfall(budget: number | undefined, files: LoadedFiles = new Map()): string | undefined {
  const needed = COMMAND_BYTES + workerBytes(files);
  if (budget === undefined || needed <= budget) return undefined;
  const names = [...files.values()].map(({ name, size }) => `${name} (${formatBytes(size)} in memory)`).join(', ');
  return `--memory is ${formatBytes(budget)}, but one worker needs ${formatBytes(needed)}${names && `, since it loads ${names}`}`;
}
