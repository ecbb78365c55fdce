import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../tests/support/project.js';
import { peerProgram } from '../conformance/harness.js';

/** What the files in rows/ are written with. Each default-exports a `Rows`. */

export interface Usage {
  readonly wallSeconds: number;
  readonly cpuSeconds: number;
  /** Of the largest process. */
  readonly peakBytes: number;
}

export interface Run extends Usage {
  /** Measures of what was done, such as the tokens made. The two sides must agree on each. */
  readonly work: Readonly<Record<string, number>>;
}

/** One cold run, pinned to the cores that it is given. */
export type Side = (cores: number) => Run | Promise<Run>;

export interface Row {
  readonly name: string;
  readonly peer: string;
  /** How many times faster we mean to be, by wall time. */
  readonly target?: number;
  /** By default, one. */
  readonly cores?: number;
  readonly ours: Side;
  readonly theirs: Side;
  /** The share by which a measure of work may differ. By default, none. */
  readonly tolerance?: Readonly<Record<string, number>>;
  /** Given each side's median run. */
  readonly remark?: (ours: Run, theirs: Run) => string | Promise<string>;
}

/** Prepares the input, which is not timed, and yields one row or several. Files sort by their export `position`. */
export type Rows = () => AsyncIterable<Row>;

export const REPEATS = Number(process.env.REPEATS || 5);

/** A path among the prepared inputs, which later runs reuse. */
export function workPath(...names: string[]): string {
  const folder = join(ROOT, 'artifacts/bench');
  mkdirSync(folder, { recursive: true });
  return join(folder, ...names);
}

export function emptyFolder(name: string): string {
  const folder = workPath(name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  return folder;
}

export function median<Item>(items: readonly Item[], measure: (item: Item) => number): Item {
  return items.toSorted((first, second) => measure(first) - measure(second))[items.length >> 1];
}

/** Times a whole command on the first `cores` cores. */
export function timeCommand(cores: number, command: readonly string[], input = ''): Usage & { stdout: string } {
  const timer = ['python3', '-I', '-S', join(ROOT, 'bench/speed/timed.py')];
  const { status, output, error } = spawnSync('taskset', ['--cpu-list', `0-${cores - 1}`, ...timer, ...command], {
    cwd: ROOT,
    input,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 29,
  });
  if (status !== 0) throw new Error(`${command.join(' ')} failed:\n${error?.message ?? output[2]?.slice(-4000)}`);
  return { ...JSON.parse(String(output[3])), stdout: output[1] };
}

/**
 * Times a program that reads `job` as JSON, and whose last line of output is JSON with its `work`. If that also has
 * `wallSeconds` and `cpuSeconds`, they are of a section that it timed itself, and replace those of the whole.
 */
export function timeProgram(cores: number, command: readonly string[], job: unknown = null): Run {
  const { stdout, ...usage } = timeCommand(cores, command, JSON.stringify(job));
  return { ...usage, ...JSON.parse(stdout.trimEnd().split('\n').at(-1) as string) };
}

/** The program peers/NAME.py. Isolated mode lets it bear the name of the package that it imports. */
export function timePython(cores: number, name: string, job: unknown): Run {
  const script = join(ROOT, 'bench/speed/peers', `${name}.py`);
  return timeProgram(cores, [peerProgram('python'), '-I', '-X', 'utf8', script], job);
}

/** The program ours/NAME.js, which calls the compiled methods in dist/. */
export function timeNode(cores: number, name: string, job: unknown): Run {
  return timeProgram(cores, [process.execPath, join(ROOT, 'bench/speed/ours', `${name}.js`)], job);
}
