import { once } from 'node:events';
import type { MessagePort } from 'node:worker_threads';

/** Lets the worker threads of a run share a large model. One loads it into shared memory, and the command passes it on. */

type Request = { readonly key: string; readonly value?: unknown };
/** With no value, it is the asker's turn to load. */
type Reply = { readonly value?: unknown };

let keeper: MessagePort | undefined;

/** For the task that this thread is about to run. */
export function askKeeperAt(port: MessagePort | undefined): void {
  keeper = port;
}

/** The value must be one that can be posted to another thread. Without a keeper, it is just loaded. */
export async function heldOnce<Value>(key: string, load: () => Promise<Value>): Promise<Value> {
  const port = keeper;
  if (!port) return load();
  port.postMessage({ key } satisfies Request);
  const [reply]: Reply[] = await once(port, 'message');
  if (reply.value) return reply.value as Value;
  const value = await load();
  port.postMessage({ key, value } satisfies Request);
  return value;
}

export class Keeper {
  /** Each resolves to nothing if its loader's task ends without the value. */
  readonly #values = new Map<string, Promise<unknown>>();

  /** Answers one task, until its port is closed. */
  serve(port: MessagePort): void {
    const loading = new Map<string, (value: unknown) => void>();
    let isOpen = true;
    port.on('message', async ({ key, value }: Request) => {
      if (value) {
        loading.get(key)?.(value);
        loading.delete(key);
        return;
      }
      let held: unknown;
      while (!held && this.#values.has(key)) held = await this.#values.get(key);
      if (!held && isOpen) this.#values.set(key, new Promise((resolve) => loading.set(key, resolve)));
      port.postMessage({ value: held } satisfies Reply);
    });
    port.on('close', () => {
      isOpen = false;
      for (const [key, resolve] of loading) {
        this.#values.delete(key);
        resolve(undefined);
      }
    });
  }

  /** A key is a file's hash, which a space and the way in which the file was read may follow. */
  keepOnly(isWanted: (sha256: string) => boolean): void {
    for (const key of this.#values.keys()) if (!isWanted(key.split(' ')[0])) this.#values.delete(key);
  }
}
