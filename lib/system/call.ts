import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { Crash, DataError, UsageError } from '../messages/errors.js';
import type { Message, Request } from './child.js';
import { describeEnd, LogTail } from './ending.js';

/** Calls a module's function in a fresh Node process. Arguments, events and the result are cloned. */

export interface Call<Event> {
  readonly module: URL;
  /** The function gets two more arguments: a signal that SIGTERM aborts, and a function that sends an event. */
  readonly name: string;
  readonly args: readonly unknown[];
  /** Added to this process's own. */
  readonly environment?: Readonly<Record<string, string>>;
  onEvent?(event: Event): void;
  onStart?(child: ChildProcess): void;
}

/** A user's error is thrown again here. If the process ends with no answer, a `Crash` shows its last lines. */
export async function callInChild<Returned, Event = never>(call: Call<Event>): Promise<Returned> {
  const child = fork(new URL('child.js', import.meta.url), {
    env: { ...process.env, ...call.environment },
    serialization: 'advanced',
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  call.onStart?.(child);
  const log = new LogTail(child.stdout, child.stderr);
  let answer: Exclude<Message, { event: unknown }> | undefined;
  child.on('message', (message: Message) => {
    if ('event' in message) call.onEvent?.(message.event as Event);
    else answer = message;
  });
  // If the child is gone by now, its exit tells why.
  child.send({ module: call.module.href, name: call.name, args: call.args } satisfies Request, () => {});
  const [status, signal] = await once(child, 'close');
  if (!answer) throw new Crash(`its process ${describeEnd(status, signal)}\n${log}`.trim());
  if ('returned' in answer) return answer.returned as Returned;
  throw answer.isUsage ? new UsageError(answer.error) : new DataError(answer.error);
}
