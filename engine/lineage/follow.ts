import { isDeepStrictEqual } from 'node:util';
import type { RecordBatch } from 'apache-arrow';
import { outputName } from '../pipeline/outputs.js';
import type { Producer } from '../schedule/flow.js';
import type { StageRun } from '../schedule/stage-run.js';
import type { Shard } from '../task/values.js';
import { asDocument, type Document } from './find.js';
import { linesNotIn, linesTakenOut, successorOf } from './lines.js';
import { reasonsFor } from './reasons.js';
import type { FoundRow, ShardReader } from './shards.js';

/** Follows one document down a pipeline, through the tasks that handled its shard. */

/** Another document that has the same text, or the same document if it repeats itself. */
export interface Copy {
  readonly id: string;
  readonly url: string;
  /** False if the traced document came first, and went only because no copy is kept. */
  readonly first: boolean;
}

export interface Step {
  readonly stage: string;
  readonly outcome: 'kept' | 'changed' | 'dropped' | 'extracted' | 'tokenized' | 'exported' | 'not-run' | 'not-stored';
  readonly reason?: string;
  readonly copy?: Copy;
  /** How many lines the document has after the stage. */
  readonly lines?: number;
  readonly tokens?: number;
  /** How many times the stage gave the document, if more than once. */
  readonly times?: number;
  /** The output that it went to, in a stage that has several. */
  readonly output?: string;
  /** The other columns that the stage set. */
  readonly columns?: Record<string, unknown>;
  /** `line` counts from 1 in the document as it was read. */
  readonly removed?: readonly { line: number; reason: string; text: string; copy?: Copy }[];
}

/** Visits a stage's rows in order, until `visit` returns true. `ownRow` is the traced document's, or -1. */
export type Scan = (visit: (batch: RecordBatch, ownRow: number) => boolean) => Promise<void>;

/** How a stage that removes copies finds the ones that it kept. A scan is absent if it would mean a download. */
export type CopyFinder = (
  removed: { readonly text: string; readonly lines: readonly string[] },
  params: never,
  corpus: { readonly input?: Scan; readonly output?: Scan },
) => Promise<{ readonly document?: Copy; readonly lines?: readonly (Copy | undefined)[] }>;

export interface Tracing {
  readonly shards: ShardReader;
}

interface FollowedDocument extends FoundRow<Document> {
  /** For each of its lines, the number that it had at first. */
  readonly numbers: readonly number[];
}

function numbered(foundRow: FoundRow<Document>): FollowedDocument {
  return { ...foundRow, numbers: foundRow.cells.text.split('\n').map((_, index) => index + 1) };
}

function joinedBy(producer: Producer | undefined): readonly Shard[] | undefined {
  return producer && 'joined' in producer.work.input ? producer.work.input.joined : undefined;
}

function scanOf(all: readonly Shard[], own: FoundRow<unknown> | undefined, shards: ShardReader): Scan | undefined {
  if (['downloaded', 'gone'].includes(shards.availabilityOf(all))) return undefined;
  return (visit) => shards.scan(all, (batch, shard) => visit(batch, shard === own?.shard ? own.row : -1));
}

function columnsSet(before: Document, { text: _, ...after }: Document): Step['columns'] {
  const set = Object.entries(after).filter(([name, value]) => !isDeepStrictEqual(value, before[name as 'id']));
  return set.length > 0 ? Object.fromEntries(set) : undefined;
}

async function explain(
  stage: StageRun,
  producer: Producer | undefined,
  before: FollowedDocument,
  after: FoundRow<Document> | undefined,
  { shards }: Tracing,
): Promise<[Step, FollowedDocument?]> {
  const { text } = before.cells;
  const lines = text.split('\n');
  const takenOut = after ? linesTakenOut(text, after.cells.text) : lines.map((_, index) => index);
  const reasons = await reasonsFor(before.cells, stage, producer, shards);
  const removed = (takenOut ?? linesNotIn(text, after?.cells.text ?? '')).flatMap((index) => {
    const reason = reasons.line(index, lines[index]) ?? (after && (takenOut ? 'removed' : 'rewritten'));
    return reason ? [{ line: before.numbers[index], reason, text: lines[index] }] : [];
  });
  const findCopies = await stage.node.stage.copyFinder?.();
  const copies = await findCopies?.({ text, lines: removed.map(({ text }) => text) }, stage.node.params as never, {
    input: scanOf(stage.input?.shards ?? [], before, shards),
    output: scanOf(stage.result?.shards ?? [], after, shards),
  });
  const step = {
    stage: stage.name,
    removed: removed.map((line, index) => ({ ...line, copy: copies?.lines?.[index] })),
  };
  if (!after) return [{ ...step, outcome: 'dropped', reason: reasons.document, copy: copies?.document }];

  const gone = new Set(takenOut);
  const numbers = before.numbers.filter((_, index) => !gone.has(index));
  const next = numbers.length === after.cells.text.split('\n').length ? { ...after, numbers } : numbered(after);
  return [
    { ...step, outcome: 'changed', lines: next.numbers.length, columns: columnsSet(before.cells, after.cells) },
    next,
  ];
}

async function passThrough(
  stage: StageRun,
  before: FollowedDocument,
  tracing: Tracing,
): Promise<[Step, FollowedDocument?]> {
  const { shards } = tracing;
  const { name, result } = stage;
  if (!result) return [{ stage: name, outcome: 'not-run' }];
  if (result.kind === 'exported-files') return [{ stage: name, outcome: 'exported' }];
  const kept: Step = {
    stage: name,
    outcome: 'kept',
    lines: result.kind === 'pages' ? undefined : before.numbers.length,
  };
  const given = new Set(result.shards);
  if (given.has(before.shard)) return [kept, before];

  const producer = stage.producers.findLast(
    (producer) => joinedBy(producer)?.includes(before.shard) && producer.shards.every((shard) => given.has(shard)),
  );
  // A stage that moves rows between shards has to be searched whole.
  const outputs = producer?.shards ?? result.shards;
  const availability = shards.availabilityOf(outputs);
  if (availability === 'gone' || (availability === 'downloaded' && !producer))
    return [{ stage: name, outcome: 'not-stored' }];
  const { id, text } = before.cells;
  const namesakes = (await shards.withId<Document>(joinedBy(producer) ?? [before.shard], id)).map(asDocument);
  const own = namesakes.findIndex(({ shard, row }) => shard === before.shard && row === before.row);
  if (result.kind === 'tokens') {
    const tokens = (await shards.withId<{ ids: unknown[] }>(outputs, id))[own]?.cells.ids.length;
    return [{ stage: name, outcome: tokens === undefined ? 'dropped' : 'tokenized', tokens }];
  }
  const successors = (await shards.withId<Document>(outputs, id)).map(asDocument);
  const after = successorOf(namesakes, own, successors);
  if (after && stage.node.from[0].kind === 'pages' && result.kind === 'documents') {
    const next = numbered(after);
    const columns = columnsSet(before.cells, after.cells);
    return [{ stage: name, outcome: 'extracted', lines: next.numbers.length, columns }, next];
  }
  if (after?.cells.text !== text) return explain(stage, producer, before, after, tracing);
  return [
    {
      ...kept,
      // Rows with one id are surely copies only if they come of one row of the task's input.
      times: producer && namesakes.length === 1 && successors.length > 1 ? successors.length : undefined,
      columns: columnsSet(before.cells, after.cells),
      output: stage.node.stage.outputs && outputName(after.shard.folder ?? ''),
    },
    { ...after, numbers: before.numbers },
  ];
}

/** What each of `stages`, which are in the pipeline's order, did to a document of `source`. */
export async function* follow(
  source: StageRun,
  found: FoundRow<Document>,
  stages: readonly StageRun[],
  tracing: Tracing,
): AsyncGenerator<Step> {
  const held = new Map([[source.name, [numbered(found)]]]);
  for (const stage of stages) {
    const inputs = stage.edges.filter(({ parameter }) => parameter === 'from');
    const arriving = inputs.flatMap(({ name, folder }) =>
      (held.get(name) ?? []).filter(({ shard }) => folder === undefined || shard.folder === folder),
    );
    for (const before of arriving) {
      const [step, after] = await passThrough(stage, before, tracing);
      if (after) held.set(stage.name, [...(held.get(stage.name) ?? []), after]);
      yield step;
    }
  }
}
