import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { Crash, DataError } from '../../../messages/errors.js';
import { describeEnd, LogTail } from '../../../system/ending.js';
import { type MemorySetting, outOfMemory } from '../runtime.js';
import { type Reply, ReplyParser } from './replies.js';

/** The Python processes of one run, one for each rank. If one of them ends, they all do. */

export interface Launch {
  readonly command: readonly string[];
  readonly environment: NodeJS.ProcessEnv;
}

interface Driver {
  readonly child: ChildProcessWithoutNullStreams;
  /** A driver answers in the order in which it was asked. */
  readonly waiting: { resolve(reply: Reply): void; reject(error: Error): void }[];
  readonly closed: Promise<unknown>;
}

/** A driver ends as soon as its input does. One that is stuck is killed after this long. */
const GRACE_MS = 5000;

export class Drivers implements AsyncDisposable {
  readonly #drivers: Driver[];
  #failure?: Error;

  constructor(
    private readonly launches: readonly Launch[],
    private readonly memorySetting?: MemorySetting,
  ) {
    this.#drivers = launches.map((launch, rank) => this.#start(launch, rank));
  }

  get count(): number {
    return this.launches.length;
  }

  /** The arrays travel as they are, so they must not change before the reply comes. */
  ask(rank: number, request: object, arrays: readonly ArrayBufferView[] = []): Promise<Reply> {
    if (this.#failure) return Promise.reject(this.#failure);
    const { child, waiting } = this.#drivers[rank];
    child.stdin.cork();
    child.stdin.write(`${JSON.stringify({ ...request, sizes: arrays.map(({ byteLength }) => byteLength) })}\n`);
    for (const { buffer, byteOffset, byteLength } of arrays)
      child.stdin.write(Buffer.from(buffer, byteOffset, byteLength));
    child.stdin.uncork();
    return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
  }

  /** Calls `ask` for each rank. */
  each(ask: (rank: number) => Promise<Reply>): Promise<Reply[]> {
    return Promise.all(this.launches.map((_, rank) => ask(rank)));
  }

  /** Stops every driver. Only the first failure is reported, since the others follow from it. */
  fail(error: Error): void {
    this.#failure ??= error;
    for (const { child, waiting } of this.#drivers) {
      child.stdin.destroy();
      for (const { reject } of waiting.splice(0)) reject(this.#failure);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.fail(new Error('the runtime was closed'));
    const timer = setTimeout(() => this.#drivers.map(({ child }) => child.kill('SIGKILL')), GRACE_MS);
    await Promise.all(this.#drivers.map(({ closed }) => closed));
    clearTimeout(timer);
  }

  #start({ command: [program, ...args], environment }: Launch, rank: number): Driver {
    const child = spawn(program, args, { env: environment });
    const waiting: Driver['waiting'] = [];
    const log = new LogTail(child.stderr);
    const parser = new ReplyParser(
      (reply) => ('refusal' in reply.header ? this.fail(this.#refusal(reply)) : waiting.shift()?.resolve(reply)),
      (line) => log.add(line),
    );
    child.stdout.on('data', (chunk) => parser.push(chunk));
    // A pipe breaks only when the process ends, which tells why.
    child.stdin.on('error', () => {});
    const closed = new Promise<void>((resolve) => {
      child.on('error', (error) => {
        this.fail(new DataError(`${program} cannot be started: ${error.message}`));
        resolve();
      });
      child.on('exit', (status, signal) => {
        const name = this.count > 1 ? `PyTorch's process ${rank + 1} of ${this.count}` : "PyTorch's process";
        const report = (): void => {
          const hint = status === 0 ? `. Check that ${program} is a Python` : '';
          this.fail(new Crash(`${name} ${describeEnd(status, signal)}${hint}\n${log}`.trim()));
          resolve();
        };
        // Its last lines are still on their way, unless a process that it started holds the pipes open.
        child.on('close', report);
        setTimeout(report, GRACE_MS).unref();
      });
    });
    return { child, waiting, closed };
  }

  #refusal({ header }: Reply): DataError {
    const message = String(header.refusal);
    return new DataError(header.isMemory ? outOfMemory(this.memorySetting, message) : message);
  }
}
