import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StageReport } from '../../engine/schedule/events.js';
import { ROOT } from '../../tests/support/project.js';
import { emptyFolder, timeCommand, type Usage, workPath } from './harness.js';

const BIN = join(ROOT, 'dist/cli/main.js');

/** A pipeline with a store of its own, on which `affinage run` is timed as a user would start it. */
export class TimedPipeline {
  readonly #file: string;
  readonly #prepared: string;
  /** The store of the last run. */
  #store: string;

  /** A store that `isKept` serves later benchmarks too. No stage that is timed may be prepared in it. */
  constructor(
    name: string,
    stages: object,
    isKept = false,
    private readonly bin = BIN,
  ) {
    this.#file = workPath(`${name}.json`);
    this.#prepared = isKept ? workPath(`${name}-store`) : emptyFolder(`${name}-store`);
    this.#store = this.#prepared;
    writeFileSync(this.#file, JSON.stringify({ stages }));
  }

  /** Runs stages without timing them. Timed runs find them in the cache. */
  prepare(...stages: string[]): this {
    this.#store = this.#prepared;
    return this.following(...stages);
  }

  /** Runs more stages, untimed, in the store of the last run. */
  following(...stages: string[]): this {
    this.#command('run', ...stages);
    return this;
  }

  /** Runs a stage, and what it needs, in a fresh copy of the prepared store. */
  time(cores: number, stage: string, workers = cores): Usage & { report: StageReport } {
    this.#store = emptyFolder(`timed-store${this.bin === BIN ? '' : '-of-peer'}`);
    execFileSync('cp', ['--archive', '--link', `${this.#prepared}/.`, this.#store]);
    const args = ['run', this.#file, stage, '--artifacts', this.#store, '--workers', String(workers), '--json'];
    const { stdout, ...usage } = timeCommand(cores, [process.execPath, this.bin, ...args]);
    const report: StageReport = JSON.parse(stdout).stages[stage];
    if (report.ran === 0) throw new Error(`${stage} was found in the cache`);
    return { ...usage, report };
  }

  /** Makes what the last timed run made part of the prepared store. */
  keep(): void {
    rmSync(this.#prepared, { recursive: true });
    renameSync(this.#store, this.#prepared);
    this.#store = this.#prepared;
  }

  rows<Fields>(stage: string): Fields[] {
    return this.#command('cat', stage)
      .split('\n')
      .map((line) => JSON.parse(line));
  }

  texts(stage: string): string[] {
    return this.rows<{ text: string }>(stage).map(({ text }) => text);
  }

  path(stage: string): string {
    return this.#command('path', stage);
  }

  #command(name: string, ...stages: string[]): string {
    const args = [this.bin, name, this.#file, ...stages, '--artifacts', this.#store];
    return execFileSync(process.execPath, args, { encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 29 }).trimEnd();
  }
}
