import { existsSync, readFileSync } from 'node:fs';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { sum } from '../../collections.js';
import { decodeParquet } from '../../formats/parquet.js';
import { sha256 } from '../../hashing.js';
import { type LazyShard, trainingExamples } from './examples.js';
import type { Delivery, Order, ShardFile } from './feeder.js';
import { feedsOf } from './feeds.js';

/** The other end of a `Feeder`. It answers each message with the next update. */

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
const order: Order = workerData;
const corpus = { ...order, train: order.train.map(lazily), validation: [] };
const examples = trainingExamples(corpus, order.seed, order.firstStep * order.batch);

port.on('message', () => {
  try {
    const batch = Array.from({ length: order.batch }, () => examples.next().value);
    const feeds = [...feedsOf(batch, order.layout)];
    const buffers = feeds.flatMap((feed) => Object.values(feed).map(({ buffer }) => buffer as ArrayBuffer));
    port.postMessage({ feeds, tokens: sum(batch, ({ ids }) => ids.length) } satisfies Delivery, buffers);
  } catch (error) {
    if (!(error instanceof DamagedShard)) throw error;
    port.postMessage({ damagedShard: error.index } satisfies Delivery);
    port.close();
  }
});
