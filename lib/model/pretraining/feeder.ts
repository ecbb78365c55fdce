import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { DataError } from '../../messages/errors.js';
import type { Corpus, LazyShard } from './examples.js';
import type { Layout, MaskedFeed } from './feeds.js';

/** Builds updates ahead of their turn, on other threads, so that no device waits for one. */

export interface ShardFile {
  readonly rows: number;
  readonly path: string;
  readonly sha256: string;
}

export interface StoredCorpus extends Corpus {
  readonly train: readonly (LazyShard & ShardFile)[];
}

export interface FeederOptions {
  readonly layout: Layout;
  readonly seed: number;
  /** Sequences for each update. */
  readonly batch: number;
  readonly firstStep: number;
  /** They take the updates in turn. */
  readonly threads: number;
}

export interface Update {
  readonly feeds: MaskedFeed[];
  /** Padding aside. */
  readonly tokens: number;
}

export interface ThreadData extends FeederOptions, Omit<Corpus, 'train' | 'validation'> {
  readonly train: readonly ShardFile[];
  readonly thread: number;
}

export type Reply = Update | { readonly damagedShard: number };

/** Enough to cover the time in which a thread reads its next shard. */
const UPDATES_AHEAD = 2;

export class Feeder implements Disposable {
  readonly #threads: { readonly worker: Worker; readonly replies: AsyncIterator<Reply[]> }[];
  #taken = 0;

  constructor(
    private readonly corpus: StoredCorpus,
    options: FeederOptions,
  ) {
    const { vocabulary, mask, length } = corpus;
    const train = corpus.train.map(({ rows, path, sha256 }) => ({ rows, path, sha256 }));
    this.#threads = Array.from({ length: options.threads }, (_, thread) => {
      const workerData: ThreadData = { ...options, thread, train, vocabulary, mask, length };
      const worker = new Worker(new URL('feeder-thread.js', import.meta.url), { workerData });
      for (let asked = 0; asked < UPDATES_AHEAD; asked++) worker.postMessage(undefined);
      return { worker, replies: on(worker, 'message') };
    });
  }

  async next(): Promise<Update> {
    const { worker, replies } = this.#threads[this.#taken++ % this.#threads.length];
    worker.postMessage(undefined);
    const [reply]: Reply[] = (await replies.next()).value;
    if ('feeds' in reply) return reply;
    const shard = this.corpus.train[reply.damagedShard];
    // The shard's own reader fails in the way that has it made again.
    shard.read();
    throw new DataError(`${shard.path} changed while it was being read. Run again to go on from the last checkpoint`);
  }

  [Symbol.dispose](): void {
    for (const { worker } of this.#threads) void worker.terminate();
  }
}
