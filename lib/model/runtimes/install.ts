import { execFile } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { writeAtomically } from '../../io/atomic.js';

/** What both runtimes need in order to install themselves under the cache folder. */

export type Reporter = (message: string) => void;

const CONDA_PROGRAMS = ['micromamba', 'mamba', 'conda'];
const LOCK_WAIT = { retries: 7200, factor: 1, minTimeout: 500 };
const QUOTED_LINES = 6;

export function isOnPath(program: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
}

export function condaPrograms(): string[] {
  return CONDA_PROGRAMS.filter(isOnPath);
}

/** Fails with the last lines that the program wrote. */
export async function execute(program: string, args: string[], variables: Record<string, string> = {}): Promise<void> {
  try {
    await promisify(execFile)(program, args, {
      env: { ...process.env, ...variables },
      maxBuffer: Number.POSITIVE_INFINITY,
    });
  } catch (error) {
    const { code, signal, stderr } = error as { code?: unknown; signal?: string; stderr?: string };
    if (code === 'ENOENT') throw new Error(`${program} is not on the PATH.`);
    const lastLines = stderr?.trim().split('\n').slice(-QUOTED_LINES).join('\n');
    throw new Error(`${basename(program)} failed${signal ? ` with ${signal}` : ''}:\n${lastLines}`);
  }
}

export function createCondaEnvironment(conda: string, prefix: string, packages: readonly string[]): Promise<void> {
  const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', ...packages];
  // A cluster's login node has no GPU driver, and conda would refuse a CUDA build there.
  return execute(conda, args, { CONDA_OVERRIDE_CUDA: process.env.CONDA_OVERRIDE_CUDA ?? '12.9' });
}

export interface Installer<Installation> {
  readonly folder: string;
  /** The file that records a finished installation. It is written last, so an interrupted one is never found. */
  readonly record: string;
  find(): Installation | undefined;
  install(): Promise<Installation>;
}

/** Returns at once if the installation is there. Several processes may call it at the same time. */
export async function installOnce<Installation>(installer: Installer<Installation>): Promise<Installation> {
  const { folder, record } = installer;
  const found = installer.find();
  if (found) return found;
  const { lock } = await import('proper-lockfile');
  mkdirSync(folder, { recursive: true });
  const release = await lock(folder, { retries: LOCK_WAIT });
  try {
    const byAnother = installer.find();
    if (byAnother) return byAnother;
    const installation = await installer.install();
    writeAtomically(record, JSON.stringify(installation));
    return installation;
  } finally {
    await release();
  }
}
