import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { sha256OfFile } from '../../lib/algorithms/hashing.js';
import { MODEL_FILES, type ModelFiles } from '../../lib/model/folder.js';
import { Project, ROOT } from '../../tests/support/project.js';

/** What the files in checks/ are written with. Each default-exports a `Check`. */

export interface Row {
  readonly check: string;
  readonly measured: string;
  readonly tolerance: string;
  /** Left out when the check could not run here, and `measured` says why. */
  readonly passed?: boolean;
}

export type Check = () => AsyncIterable<Row>;

function shown(value: number): string {
  if (Number.isInteger(value)) return String(value);
  return Math.abs(value) < 1e-3 ? value.toExponential(1) : String(Number(value.toPrecision(4)));
}

export function atMost(check: string, measured: number, limit: number, unit = ''): Row {
  return { check, measured: shown(measured) + unit, tolerance: `≤ ${shown(limit)}${unit}`, passed: measured <= limit };
}

export function atLeast(check: string, measured: number, limit: number, unit = ''): Row {
  return { check, measured: shown(measured) + unit, tolerance: `≥ ${shown(limit)}${unit}`, passed: measured >= limit };
}

export function same(check: string, ours: unknown, theirs: unknown): Row {
  const [measured, expected] = [ours, theirs].map((value) => JSON.stringify(value));
  const passed = measured === expected;
  return { check, measured: passed ? 'equal' : measured, tolerance: passed ? 'equal' : expected, passed };
}

export function skipped(check: string, reason: string): Row {
  return { check, measured: reason, tolerance: '' };
}

export function largestGap(ours: number[], theirs: number[]): number {
  if (ours.length !== theirs.length || ours.length === 0) return Number.POSITIVE_INFINITY;
  return ours.reduce((most, value, at) => Math.max(most, Math.abs(value - theirs[at])), 0);
}

/** A model's folder, as a phase is given it. */
export function modelFilesIn(folder: string): ModelFiles {
  return Object.fromEntries(
    MODEL_FILES.map((name) => [name, { path: join(folder, name), name, sha256: sha256OfFile(join(folder, name)) }]),
  );
}

/** A path in the data folder. */
export function data(...names: string[]): string {
  const folder = resolve(process.env.DATA || join(ROOT, '../shared/data'));
  if (!existsSync(folder)) throw new Error(`there is no data folder at ${folder}: name one with DATA=dir`);
  return join(folder, ...names);
}

/** The path of a program that bench/setup-peers.sh installs. */
export function peerProgram(name: string): string {
  return join(ROOT, 'bench/.peers/bin', name);
}

/** Runs peers/NAME.py with `input` as JSON on its standard input, and parses the last line that it prints as JSON. */
export function python<Output>(name: string, input: unknown = null): Output {
  // Isolated mode lets a script bear the name of the package that it imports.
  const args = ['-I', '-X', 'utf8', join(ROOT, 'bench/conformance/peers', `${name}.py`)];
  const output = execFileSync(peerProgram('python'), args, {
    input: JSON.stringify(input),
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 29,
  }).trimEnd();
  return JSON.parse(output.slice(output.lastIndexOf('\n') + 1));
}

/** One temporary folder for all the checks, so that the stages they have in common run once. */
export const project: Project = new Project();

/** Makes these stages the project's pipeline, and runs it. */
export async function pipeline(stages: object): Promise<Project> {
  project.stages(stages);
  await project.run();
  return project;
}

/** The stages from the data's crawl to its distinct French lines. */
export function frenchStages(): { crawl: object; filtered: object; unique: object } {
  const language = { language: 'fr', level: 'line', 'min-chars': 100, threshold: 0.8 };
  return {
    crawl: { use: 'crawl-sample', files: data('crawl/*.warc.wet.gz') },
    filtered: { use: 'language-filter', from: 'crawl', ...language, model: data('models/lid.176.ftz') },
    unique: { use: 'dedup', from: 'filtered', unit: 'line', keep: 'first' },
  };
}
