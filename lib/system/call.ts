import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { Crash, DataError, UsageError } from '../messages/errors.js';
import type { Message, Request } from './child.js';
import { describeEnd, LogTail } from './ending.js';

/** Calls a module's function in another Node process. Arguments, events and the result are cloned. */

export interface Call<Event> {
  readonly module: URL;
  /** The function gets two more arguments: a signal that SIGTERM aborts, and a function that sends an event. */
  readonly name: string;
  readonly args: readonly unknown[];
  onEvent?(event: Event): void;
}

type Environment = Readonly<Record<string, string>>;
type Answer = Exclude<Message, { event: unknown }>;

/** A process that takes one call after another. */
export class Child implements AsyncDisposable {
  /** Says how it ended, once it has. */
  readonly ended: Promise<string>;
  readonly #process: ChildProcess;

  /** `environment` is added to this process's own. */
  constructor(environment?: Environment) {
    this.#process = fork(new URL('child.js', import.meta.url), {
      env: { ...process.env, ...environment },
      serialization: 'advanced',
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    const log = new LogTail(this.#process.stdout, this.#process.stderr);
    this.ended = once(this.#process, 'close').then(([status, signal]) =>
      `its process ${describeEnd(status, signal)}\n${log}`.trim(),
    );
  }

  /** A user's error is thrown again here. If the process ends with no answer, a `Crash` shows its last lines. */
  async call<Returned, Event = never>({ module, name, args, onEvent }: Call<Event>): Promise<Returned> {
    const answered = new Promise<Answer>((resolve) => {
      this.#process.on('message', (message: Message) =>
        'event' in message ? onEvent?.(message.event as Event) : resolve(message),
      );
    });
    this.#send({ module: module.href, name, args });
    const answer = await Promise.race([answered, this.ended]);
    this.#process.removeAllListeners('message');
    if (typeof answer === 'string') throw new Crash(answer);
    if ('returned' in answer) return answer.returned as Returned;
    throw answer.isUsage ? new UsageError(answer.error) : new DataError(answer.error);
  }

  kill(signal: NodeJS.Signals): void {
    this.#process.kill(signal);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#send('end');
    await this.ended;
  }

  #send(request: Request | 'end'): void {
    // If the child is gone by now, its exit tells why.
    this.#process.send(request, () => {});
  }
}

/** One call, in a fresh process. */
export async function callInChild<Returned, Event = never>(
  call: Call<Event> & { readonly environment?: Environment },
): Promise<Returned> {
  await using child = new Child(call.environment);
  return await child.call(call);
}
