import type { RecordBatch } from 'apache-arrow';
import { groupBy } from '../../lib/algorithms/collections.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import { stringAt, textColumn } from '../../lib/arrow/columns.js';
import { indicesWhere, takeRows } from '../../lib/arrow/take.js';
import { isRemote } from '../../lib/messages/paths.js';
import type { Producer } from '../schedule/flow.js';
import type { Run } from '../schedule/run.js';
import type { Store } from '../store/store.js';
import { readBatch } from '../task/context.js';
import { filesIn } from '../task/key.js';
import type { Shard } from '../task/values.js';
import { canReplay, type Listener, replay } from './replay.js';

/** Enough for the input and output of one stage, and those of the stage before it. */
const REMEMBERED_BATCHES = 4;

/** The ways in which a shard's rows can be obtained, from the cheapest. */
const AVAILABILITIES = ['stored', 'recomputed', 'downloaded', 'gone'] as const;
export type Availability = (typeof AVAILABILITIES)[number];

function farthest(reaches: readonly Availability[]): Availability {
  return AVAILABILITIES.findLast((availability) => reaches.includes(availability)) ?? 'stored';
}

/** One row of a shard. */
export interface FoundRow<Row = Record<string, unknown>> {
  readonly shard: Shard;
  readonly row: number;
  readonly cells: Row;
}

/** Reads the rows of a cached pipeline a shard at a time, and recomputes those that were not stored. */
export class ShardReader {
  readonly #producers = new Map<Shard, Producer>();
  readonly #recent = new Map<Shard, RecordBatch>();

  constructor(
    run: Run,
    readonly store: Store,
    private readonly note: (message: string) => void,
  ) {
    for (const { producers } of run.stages.values()) {
      for (const producer of producers) for (const shard of producer.shards) this.#producers.set(shard, producer);
    }
  }

  producerOf(shard: Shard): Producer | undefined {
    return this.#producers.get(shard);
  }

  availabilityOf(shards: readonly Shard[]): Availability {
    return farthest(
      shards.map((shard) =>
        this.store.isAvailable(shard) ? 'stored' : this.replayAvailability(this.producerOf(shard)),
      ),
    );
  }

  /** What it would take to do a task again. */
  replayAvailability(producer: Producer | undefined): Availability {
    if (!producer || !canReplay(producer.work)) return 'gone';
    const { input, params } = producer.work;
    if ([...filesIn(params)].some((file) => this.store.holds(file) && !this.store.isAvailable(file))) return 'gone';
    if ('source' in input) return isRemote(input.source.location) ? 'downloaded' : 'recomputed';
    return farthest(['recomputed', this.availabilityOf([...filesIn(input)] as Shard[])]);
  }

  async replay({ work }: Producer, listener: Listener): Promise<void> {
    await this.store.fetch([...filesIn(work.params)].filter((file) => this.store.holds(file)));
    if ('source' in work.input && isRemote(work.input.source.location)) {
      this.note(`Downloading ${work.input.source.location} again, since its rows are not stored.`);
    }
    return replay(work, this.store, (shard) => this.read(shard), listener);
  }

  /** Visits the shards in order, until `visit` returns true. A task is done again once for all its unstored shards. */
  async scan(shards: readonly Shard[], visit: (batch: RecordBatch, shard: Shard) => boolean): Promise<void> {
    let isDone = false;
    for (const [producer, group] of groupBy(shards, (shard) =>
      this.store.isAvailable(shard) ? shard : this.producerOf(shard),
    )) {
      if (!producer || !('work' in producer)) {
        await this.store.fetch(group);
        isDone = visit(readBatch(this.store, group[0]), group[0]);
      } else {
        let index = 0;
        const emit = (batch: RecordBatch): boolean => {
          const shard = producer.shards[index++];
          this.#remember(shard, batch);
          isDone = group.includes(shard) && visit(batch, shard);
          return isDone || shard === group.at(-1);
        };
        await this.replay(producer, { emit });
      }
      if (isDone) return;
    }
  }

  async read(shard: Shard): Promise<RecordBatch> {
    let found = this.#recent.get(shard);
    if (found) return found;
    await this.scan([shard], (batch) => {
      found = batch;
      return true;
    });
    if (!found) throw new Error(`the task behind the shard ${shard.sha256} did not give it again`);
    this.#remember(shard, found);
    return found;
  }

  #remember(shard: Shard, batch: RecordBatch): void {
    this.#recent.set(shard, batch);
    for (const old of [...this.#recent.keys()].slice(0, -REMEMBERED_BATCHES)) this.#recent.delete(old);
  }

  /** The rows that have this id. */
  async withId<Row>(shards: readonly Shard[], id: string): Promise<FoundRow<Row>[]> {
    const found: FoundRow<Row>[] = [];
    for (const shard of shards) {
      const batch = await this.read(shard);
      const ids = textColumn(batch, 'id');
      const rows = indicesWhere(batch.numRows, (row) => stringAt(ids, row) === id);
      for (const [index, cells] of rowsOf<Row>(takeRows(batch, rows)).entries()) {
        found.push({ shard, row: rows[index], cells });
      }
    }
    return found;
  }
}
