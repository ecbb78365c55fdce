import type { RecordBatch } from 'apache-arrow';
import type { PipelineStatus, StageOutline, StageStatus } from '../api/status.js';
import { readBatch } from '../engine/task/context.js';
import type { Shard } from '../engine/task/values.js';
import { groupBy } from '../lib/algorithms/collections.js';
import { numberColumn, rowOf, stringAt, textColumn } from '../lib/arrow/columns.js';
import { spread } from '../lib/metrics/corpus-profile.js';
import { publicMessage, withoutContacts } from './privacy.js';
import { isPrivate, isUpstream, privateStagesBeyond } from './private-stages.js';

/** A few of the documents that a stage kept, and of the documents and lines that it removed. */

const KEPT = 3;
const PER_REASON = 2;
const MOST_REASONS = 12;
const SHARDS = 3;
const TEXT_BYTES = 420;
const NAME_BYTES = 120;
/** Contacts are hidden in far more text than is shown, so that the cut cannot leave half of one. */
const REDACTED_BYTES = 8192;

export interface Example {
  /** Its URL, or else its id. */
  readonly source: string;
  readonly text: string;
  readonly reason?: string;
}

export interface Examples {
  readonly kept: Example[];
  readonly dropped: Example[];
}

/** Whether the document of that id may be quoted. `text` is given where it is the whole document. */
type MayQuote = (id: string, text?: string) => boolean;

function cut(bytes: Uint8Array, most: number): string {
  // As a stream, the decoder holds back a character that the cut has split.
  return (
    new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes.subarray(0, most), { stream: true }) +
    (bytes.length > most ? '…' : '')
  );
}

function exampleAt(batch: RecordBatch, row: number, reason?: string): Example {
  const [id, url, text] = ['id', 'url', 'text'].map((name) => cut(rowOf(textColumn(batch, name), row), REDACTED_BYTES));
  return { source: url || id, text, reason };
}

function redacted({ source, text, reason }: Example, folder: string): Example {
  return {
    source: cut(Buffer.from(publicMessage(source, folder)), NAME_BYTES),
    text: cut(Buffer.from(withoutContacts(text)), TEXT_BYTES),
    reason: reason && publicMessage(reason, folder),
  };
}

function some<Item>(items: readonly Item[], count: number): Item[] {
  return spread(items.length, count).map((at) => items[at]);
}

function rowNumbers({ numRows }: RecordBatch): number[] {
  return Array.from({ length: numRows }, (_, row) => row);
}

function amongRejects(batch: RecordBatch, mayQuoteLine: MayQuote): Example[] {
  const [reasons, lines] = [textColumn(batch, 'reason'), numberColumn<Int32Array>(batch, 'line')];
  const [ids, { offsets }] = [textColumn(batch, 'id'), textColumn(batch, 'text')];
  const withText = rowNumbers(batch).filter(
    (row) => offsets[row + 1] > offsets[row] && (lines[row] === 0 || mayQuoteLine(stringAt(ids, row))),
  );
  const groups = groupBy(withText, (row) => `${lines[row] > 0 ? 'line' : 'document'}: ${stringAt(reasons, row)}`);
  return [...groups].flatMap(([reason, rows]) => some(rows, PER_REASON).map((row) => exampleAt(batch, row, reason)));
}

/** Without `keep-rejected`, a dropped document is one that a shard had on its way in, and not on its way out. */
function missingFrom(after: RecordBatch, before: RecordBatch, reasons: readonly string[]): Example[] {
  const [keptIds, ids] = [textColumn(after, 'id'), textColumn(before, 'id')];
  const kept = new Set(rowNumbers(after).map((row) => stringAt(keptIds, row)));
  const gone = rowNumbers(before).filter((row) => !kept.has(stringAt(ids, row)));
  // The stage moved rows between shards, so these two cannot be compared.
  if (gone.length !== before.numRows - after.numRows) return [];
  const reason = reasons.length === 1 ? `document: ${reasons[0]}` : 'document';
  return some(gone, PER_REASON).map((row) => exampleAt(before, row, reason));
}

/** The shard in the middle of a stage's rows, if it is stored. */
function middleBatch(stage: StageStatus | undefined, { store }: PipelineStatus): RecordBatch | undefined {
  const [shard] = some(stage?.result?.shards.filter(({ rows }) => rows > 0) ?? [], 1);
  return shard && store.has(shard) ? readBatch(store, shard) : undefined;
}

/** Permits only what is seen to come out of each of these stages as it is. */
function survivorsOf(privateStages: readonly StageOutline[], status: PipelineStatus): MayQuote {
  const outputs = privateStages.map((node) => {
    const stage = status.stages.find(({ name }) => name === node.name);
    const batch = middleBatch(stage, status);
    if (!batch) return new Map<string, string>();
    const [ids, texts] = [textColumn(batch, 'id'), textColumn(batch, 'text')];
    return new Map(rowNumbers(batch).map((row) => [stringAt(ids, row), stringAt(texts, row)]));
  });
  return (id, text) => outputs.every((texts) => texts.has(id) && (text === undefined || texts.get(id) === text));
}

function keptBy(stage: StageStatus, status: PipelineStatus, mayQuote?: MayQuote): Example[] {
  const batch = middleBatch(stage, status);
  if (!batch) return [];
  const [ids, texts] = [textColumn(batch, 'id'), textColumn(batch, 'text')];
  const rows = rowNumbers(batch).filter((row) => mayQuote?.(stringAt(ids, row), stringAt(texts, row)) ?? true);
  return some(rows, KEPT).map((row) => exampleAt(batch, row));
}

function droppedBy(stage: StageStatus, status: PipelineStatus, mayQuoteLine: MayQuote): Example[] {
  const { node, result, report, rejects = [] } = stage;
  const isStored = (shard: Shard): boolean => status.store.has(shard);
  const read = (shard: Shard): RecordBatch => readBatch(status.store, shard);
  const shards = result?.shards ?? [];
  const inputs = node.from.flatMap((input) => status.of(input).result?.shards ?? []);
  const reasons = Object.keys(report?.dropped ?? {});
  const isComparable = rejects.length === 0 && reasons.length > 0 && inputs.length === shards.length;
  const thinned = isComparable ? shards.map((shard, at) => [inputs[at], shard]) : [];
  const pairs = some(
    thinned.filter(([before, after]) => before.rows > after.rows),
    SHARDS,
  ).filter((pair) => pair.every(isStored));
  const rejected = some(rejects, SHARDS).filter(isStored);
  const dropped = [
    ...rejected.flatMap((shard) => amongRejects(read(shard), mayQuoteLine)),
    ...pairs.flatMap(([before, after]) => missingFrom(read(after), read(before), reasons)),
  ];
  const byReason = [...groupBy(dropped, ({ reason }) => reason).values()];
  return byReason.slice(0, MOST_REASONS).flatMap((examples) => some(examples, PER_REASON));
}

/** A document that is dropped on its way to a private stage never reaches it, but the original of a duplicate does. */
function mayQuoteDropped({ node, report }: StageStatus, privateStages: readonly StageOutline[]): boolean {
  const reasons = Object.keys({ ...report?.dropped, ...report?.counts['lines removed'] });
  const dropsCopies = reasons.some((reason) => reason.includes('duplicate'));
  return !isPrivate(node) && privateStages.every((other) => !dropsCopies && isUpstream(node, other));
}

export function examplesOf(stage: StageStatus, status: PipelineStatus, nodes: readonly StageOutline[]): Examples {
  const privateStages = privateStagesBeyond(stage.node, nodes);
  const mayQuote = survivorsOf(privateStages, status);
  const kept = keptBy(stage, status, privateStages.length > 0 ? mayQuote : undefined);
  const dropped = mayQuoteDropped(stage, privateStages) ? droppedBy(stage, status, mayQuote) : [];
  const redact = (example: Example): Example => redacted(example, stage.node.origin.folder);
  return { kept: kept.map(redact), dropped: dropped.map(redact) };
}
