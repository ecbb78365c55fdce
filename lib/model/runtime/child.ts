import { fork } from 'node:child_process';
import { once } from 'node:events';
import { DataError, UsageError } from '../../errors.js';
import type { Reply } from './child-main.js';
import { tensorFlowEnvironment } from './setup.js';

/** Calls a module's function in a child process that can load TensorFlow. Arguments and result are cloned. */
export async function callWithTensorFlow<Returned>(
  module: URL,
  name: string,
  args: readonly unknown[],
  report: (message: string) => void,
): Promise<Returned> {
  const child = fork(new URL('child-main.js', import.meta.url), {
    env: { ...process.env, ...(await tensorFlowEnvironment(report)) },
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let log = '';
  let reply: Reply | undefined;
  child.stderr?.setEncoding('utf8').on('data', (text) => {
    log += text;
  });
  child.once('message', (message: Reply) => {
    reply = message;
    child.kill();
  });
  child.send({ module: module.href, name, args });
  const [status, signal] = await once(child, 'close');
  if (!reply) throw new DataError(`TensorFlow's process ended with ${signal ?? `status ${status}`}:\n${log.trim()}`);
  if ('returned' in reply) return reply.returned as Returned;
  throw reply.isUsage ? new UsageError(reply.message) : new DataError(reply.message);
}
