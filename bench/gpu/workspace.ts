import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';

/** Temporary pipelines that the built command runs, within the time that the whole check is allowed. */

const MOST_SECONDS = 470;

/** A CPU is not lent by the minute, and a slow one must not fail the check. */
const SLACK = process.env.DEVICE === 'cpu' ? 3 : 1;
export const deadline = AbortSignal.timeout(SLACK * MOST_SECONDS * 1000);

const scratch = mkdtempSync(join(tmpdir(), 'affinage-gpu-check-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

interface Output {
  readonly stdout: string;
  readonly stderr: string;
}

export interface Launch {
  readonly environment?: Record<string, string>;
  /** A command to run it under, such as taskset. */
  readonly prefix?: readonly string[];
  onStart?(child: ChildProcess): void;
}

export class Workspace {
  readonly folder = mkdtempSync(join(scratch, 'pipeline-'));
  #stages: object = {};

  write(name: string, content: string, mode?: number): string {
    writeFileSync(join(this.folder, name), content, { mode });
    return join(this.folder, name);
  }

  add(stages: object): void {
    this.#stages = { ...this.#stages, ...stages };
    this.write('pipeline.yaml', JSON.stringify({ stages: this.#stages }));
  }

  async execute(command: readonly string[], { environment, prefix = [], onStart }: Launch = {}): Promise<Output> {
    deadline.throwIfAborted();
    const [program, ...args] = [...prefix, ...command];
    const env = { ...process.env, ...environment };
    const child = spawn(program, args, { cwd: this.folder, env, signal: deadline, killSignal: 'SIGKILL' });
    onStart?.(child);
    const [[status], stdout, stderr] = await Promise.all([
      once(child, 'close'),
      text(child.stdout),
      text(child.stderr),
    ]);
    if (status !== 0) throw new Error(`${stdout}\n${stderr}`.trim().slice(-2000));
    return { stdout, stderr };
  }

  affinage(args: readonly string[], launch?: Launch): Promise<Output> {
    return this.execute([process.execPath, resolve('dist/cli/main.js'), ...args], launch);
  }

  /** Adds a stage and runs it. It gives the run's log. */
  async run(name: string, stage: object, launch?: Launch): Promise<string> {
    this.add({ [name]: stage });
    return (await this.affinage(['run', 'pipeline.yaml', name], launch)).stderr;
  }

  async rows<Row>(name: string): Promise<Row[]> {
    const { stdout } = await this.affinage(['cat', 'pipeline.yaml', name]);
    return stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  }

  async path(name: string): Promise<string> {
    return (await this.affinage(['path', 'pipeline.yaml', name])).stdout.trim();
  }
}
