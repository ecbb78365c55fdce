import { existsSync, readFileSync } from 'node:fs';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { sum } from '../../algorithms/collections.js';
import { sha256 } from '../../algorithms/hashing.js';
import { decodeParquet } from '../../formats/parquet.js';
import { type LazyShard, trainingExamples } from './examples.js';
import type { Reply, ShardFile, ThreadData } from './feeder.js';
import { feedsOf } from './feeds.js';

/** The other end of a `Feeder`. It answers each message with its next update. */

class DamagedShard extends Error {
  constructor(readonly index: number) {
    super();
  }
}

function lazily(shard: ShardFile, index: number): LazyShard {
  return {
    rows: shard.rows,
    read() {
      const bytes = existsSync(shard.path) && readFileSync(shard.path);
      if (!bytes || sha256(bytes) !== shard.sha256) throw new DamagedShard(index);
      return decodeParquet(bytes);
    },
  };
}

const port = parentPort as MessagePort;
const data: ThreadData = workerData;
const corpus = { ...data, train: data.train.map(lazily), validation: [] };
const isOwn = (example: number): boolean =>
  (Math.floor(example / data.batch) - data.firstStep) % data.threads === data.thread;
const examples = trainingExamples(corpus, data.seed, data.firstStep * data.batch, isOwn);

port.on('message', () => {
  try {
    const batch = Array.from({ length: data.batch }, () => examples.next().value);
    const feeds = feedsOf(batch, data.layout);
    const buffers = feeds.flatMap((feed) => Object.values(feed).map(({ buffer }) => buffer as ArrayBuffer));
    port.postMessage({ feeds, tokens: sum(batch, ({ ids }) => ids.length) } satisfies Reply, buffers);
  } catch (error) {
    if (!(error instanceof DamagedShard)) throw error;
    port.postMessage({ damagedShard: error.index } satisfies Reply);
    // The examples have ended, and the requests that are already here must not read on.
    port.removeAllListeners('message');
  }
});
