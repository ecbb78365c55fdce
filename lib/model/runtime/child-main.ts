import { UsageError, UserError } from '../../errors.js';

/** The other end of `callWithTensorFlow`. Any failure but the user's crashes the process, and the parent shows its log. */

export type Reply = { readonly returned: unknown } | { readonly message: string; readonly isUsage: boolean };

interface Call {
  readonly module: string;
  readonly name: string;
  readonly args: unknown[];
}

async function answer({ module, name, args }: Call): Promise<Reply> {
  try {
    return { returned: await (await import(module))[name](...args) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { message: error.message, isUsage: error instanceof UsageError };
  }
}

process.on('message', async (call: Call) => process.send?.(await answer(call)));
