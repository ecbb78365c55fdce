import { on } from 'node:events';
import { UsageError, UserError } from '../messages/errors.js';

/** The entry point of the process that a `Child` starts. A bug crashes it, and the parent shows its log. */

export interface Request {
  readonly module: string;
  readonly name: string;
  readonly args: readonly unknown[];
}

export type Message =
  { readonly event: unknown } | { readonly returned: unknown } | { readonly error: string; readonly isUsage: boolean };

const stopping = new AbortController();
process.on('SIGTERM', () => stopping.abort());
// The parent was killed, and nobody waits for this work.
process.on('disconnect', () => process.exit(1));

async function answer({ module, name, args }: Request): Promise<Message> {
  const report = (event: unknown): void => void process.send?.({ event } satisfies Message);
  try {
    return { returned: await (await import(module))[name](...args, stopping.signal, report) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { error: error.message, isUsage: error instanceof UsageError };
  }
}

for await (const [request] of on(process, 'message')) {
  if (request === 'end') process.exit(0);
  process.send?.(await answer(request));
}
