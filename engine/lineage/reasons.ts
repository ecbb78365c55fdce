import type { RecordBatch } from 'apache-arrow';
import { groupBy } from '../../lib/algorithms/collections.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import { stringAt, textColumn } from '../../lib/arrow/columns.js';
import { indicesWhere, takeRows } from '../../lib/arrow/take.js';
import type { Producer } from '../schedule/flow.js';
import type { StageRun } from '../schedule/stage-run.js';
import type { Counts } from '../store/record.js';
import { keyOf } from '../task/key.js';
import type { Document } from './find.js';
import type { ShardReader } from './shards.js';

/** Why a task removed a document or its lines. */
export interface Reasons {
  readonly document?: string;
  /** `index` counts from 0 in the text that the stage was given. */
  line(index: number, text: string): string | undefined;
}

interface Reject extends Document {
  readonly line: number;
  readonly reason: string;
}

/** From the rejects that the stage kept, or else from doing its task again. */
async function rejectsOf(
  { id, url }: Document,
  stage: StageRun,
  producer: Producer,
  shards: ShardReader,
): Promise<Reject[]> {
  let found: Reject[] = [];
  const reject = (batch: RecordBatch): void => {
    const [ids, urls] = ['id', 'url'].map((column) => textColumn(batch, column));
    const rows = indicesWhere(batch.numRows, (row) => stringAt(ids, row) === id && stringAt(urls, row) === url);
    found = found.concat(rowsOf<Reject>(takeRows(batch, rows)));
  };
  if (stage.node.spec.keepsRejects) for (const shard of producer.rejects) reject(await shards.read(shard));
  else if (!stage.node.stage.process && shards.replayAvailability(producer) !== 'gone')
    await shards.replay(producer, { reject });
  return found;
}

function anyOf(counts: Counts = {}): string | undefined {
  return Object.keys(counts).join(' or ') || undefined;
}

export async function reasonsFor(
  document: Document,
  stage: StageRun,
  producer: Producer | undefined,
  shards: ShardReader,
): Promise<Reasons> {
  const rejects = producer ? await rejectsOf(document, stage, producer, shards) : [];
  if (rejects.length === 0) {
    // Where the task cannot be replayed, its counts still give the reason, exactly so if it had only one.
    const { dropped, counts } = (producer && shards.store.readRecord(keyOf(producer.work))) ?? stage.report;
    return { document: anyOf(dropped), line: () => anyOf(counts['lines removed']) };
  }
  const whole = rejects.filter(({ line }) => line === 0);
  const byText = groupBy(
    rejects.filter(({ line }) => line > 0),
    ({ text }) => text,
  );
  return {
    document: (whole.find(({ text }) => text === document.text) ?? whole[0])?.reason,
    line(index, text) {
      const alike = byText.get(text) ?? [];
      return (alike.find(({ line }) => line === index + 1) ?? alike[0])?.reason;
    },
  };
}
