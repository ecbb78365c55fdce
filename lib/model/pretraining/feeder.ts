import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { DataError } from '../../errors.js';
import type { Corpus, LazyShard } from './examples.js';
import type { Layout, MaskedFeed } from './feeds.js';

/** Builds the next update on another thread, since TensorFlow holds this one while it runs a step. */

export interface ShardFile {
  readonly rows: number;
  readonly path: string;
  readonly sha256: string;
}

export interface StoredCorpus extends Corpus {
  readonly train: readonly (LazyShard & ShardFile)[];
}

export interface Course {
  readonly layout: Layout;
  readonly seed: number;
  /** Sequences for each update. */
  readonly batch: number;
  readonly firstStep: number;
}

export interface Update {
  readonly feeds: MaskedFeed[];
  /** Padding aside. */
  readonly tokens: number;
}

export type Order = Course & Omit<Corpus, 'train' | 'validation'> & { readonly train: readonly ShardFile[] };
export type Delivery = Update | { readonly damagedShard: number };

export class Feeder implements Disposable {
  readonly #worker: Worker;
  readonly #deliveries: AsyncIterator<Delivery[]>;

  constructor(
    private readonly corpus: StoredCorpus,
    course: Course,
  ) {
    const { vocabulary, mask, length } = corpus;
    const train = corpus.train.map(({ rows, path, sha256 }) => ({ rows, path, sha256 }));
    const workerData: Order = { ...course, train, vocabulary, mask, length };
    this.#worker = new Worker(new URL('feeder-thread.js', import.meta.url), { workerData });
    this.#deliveries = on(this.#worker, 'message');
    this.#askForOne();
  }

  #askForOne(): void {
    this.#worker.postMessage(undefined);
  }

  async next(): Promise<Update> {
    this.#askForOne();
    const [delivery]: Delivery[] = (await this.#deliveries.next()).value;
    if ('feeds' in delivery) return delivery;
    const shard = this.corpus.train[delivery.damagedShard];
    // The shard's own reader fails in the way that has it made again.
    shard.read();
    throw new DataError(`${shard.path} changed while it was being read. Run again to go on from the last checkpoint`);
  }

  [Symbol.dispose](): void {
    void this.#worker.terminate();
  }
}
