import type { RecordBatch } from 'apache-arrow';
import type { PipelineStatus, StageStatus } from '../api/status.js';
import { readBatch } from '../engine/task/context.js';
import { groupBy, memoised, sum } from '../lib/algorithms/collections.js';
import { bodyColumn, numberColumn, stringAt, textColumn } from '../lib/arrow/columns.js';
import { isBlank, linesMissingFrom } from '../lib/text/lines.js';
import { type Example, type Passage, passageAt, type Quoter } from './examples.js';
import { publicMessage } from './privacy.js';
import { rowNumbers, some } from './samples.js';

/** What a stage removed, by reason. The counts are the stage's own. The bytes are scaled from what the report has seen. */

const PER_REASON = 2;
const SHARDS = 8;
/** More shards of rejects are read while a reason has yet to be seen. */
const MOST_SHARDS = 32;

export interface Removal {
  readonly reason: string;
  readonly unit: 'line' | 'document';
  readonly count: number;
  /** Absent if none was seen. */
  readonly bytes?: number;
  readonly isExact: boolean;
  /** Set for documents that lost every line. Their bytes are counted with the lines. */
  readonly isEmptied: boolean;
  readonly examples: readonly Example[];
}

/** A removed text. It has no reason if the stage has several and did not say which. */
type Removed = Passage & { readonly reason?: string; readonly isEmptied?: boolean };

function amongRejects(batch: RecordBatch): Removed[] {
  const [ids, reasons, lines] = [textColumn(batch, 'id'), textColumn(batch, 'reason'), numberColumn(batch, 'line')];
  return rowNumbers(batch).map((row) => ({
    ...passageAt(batch, row),
    reason: stringAt(reasons, row),
    isLine: lines[row] > 0,
    // A document that loses every line comes right after those lines.
    isEmptied: lines[row] === 0 && lines[row - 1] > 0 && stringAt(ids, row - 1) === stringAt(ids, row),
  }));
}

/** What a shard had on its way in, and not on its way out. */
function missingFrom(after: RecordBatch, before: RecordBatch, { report }: StageStatus): Removed[] {
  const [ofDocuments, ofLines] = [report?.dropped, report?.counts['lines removed']].map((all) =>
    Object.keys(all ?? {}),
  );
  const only = (reasons: string[]): string | undefined => (reasons.length === 1 ? reasons[0] : undefined);
  const [keptIds, keptTexts] = [textColumn(after, 'id'), bodyColumn(after)];
  const [ids, texts] = [textColumn(before, 'id'), bodyColumn(before)];
  const kept = new Map(rowNumbers(after).map((row) => [stringAt(keptIds, row), row]));
  const gone = rowNumbers(before).filter((row) => !kept.has(stringAt(ids, row)));
  // The stage moved rows between shards, or ids repeat, so these two cannot be compared.
  if (gone.length !== before.numRows - after.numRows || kept.size < after.numRows) return [];
  const isEmptied = ofLines.length > 0 && ofDocuments.length === 1;
  const lines = (ofLines.length > 0 ? rowNumbers(before) : []).flatMap((row) => {
    const [text, keptRow] = [stringAt(texts, row), kept.get(stringAt(ids, row))];
    const whole = isEmptied ? text.split('\n') : [];
    const lost = keptRow === undefined ? whole : linesMissingFrom(stringAt(keptTexts, keptRow), text);
    return lost.map((line) => ({ batch: before, row, text: Buffer.from(line), isLine: true, reason: only(ofLines) }));
  });
  return [...lines, ...gone.map((row) => ({ ...passageAt(before, row), reason: only(ofDocuments), isEmptied }))];
}

async function* comparedShards(stage: StageStatus, status: PipelineStatus): AsyncGenerator<Removed[]> {
  const [inputs, shards] = [status.inputOf(stage.node), stage.result?.shards ?? []];
  const pairs = inputs.length === shards.length ? shards.map((shard, at) => [inputs[at], shard]) : [];
  const thinned = pairs.filter(([before, after]) => before.bytes > after.bytes);
  for (const pair of some(thinned, SHARDS)) {
    if (!(await status.store.fetch(pair))) continue;
    const [before, after] = pair.map((shard) => readBatch(status.store, shard));
    yield missingFrom(after, before, stage);
  }
}

async function* storedRejects({ rejects = [] }: StageStatus, { store }: PipelineStatus): AsyncGenerator<Removed[]> {
  for (const shard of new Set([...some(rejects, SHARDS), ...some(rejects, MOST_SHARDS - SHARDS)]))
    if (await store.fetch([shard])) yield amongRejects(readBatch(store, shard));
}

/** `sampleRejects` are what the stage removed from a sample of its input, if it has judged one for the report. */
export async function removalsOf(
  stage: StageStatus,
  status: PipelineStatus,
  quoter: Quoter,
  sampleRejects: readonly RecordBatch[] = [],
): Promise<{ byReason: Removal[]; unexplained: Example[] }> {
  const { node, report, rejects = [] } = stage;
  const keyOf = (unit: string, reason?: string): string => (reason === undefined ? unit : `${unit}: ${reason}`);
  const counted = [
    ...Object.entries(report?.counts['lines removed'] ?? {}).map((entry) => ['line', ...entry] as const),
    ...Object.entries(report?.dropped ?? {}).map((entry) => ['document', ...entry] as const),
  ];
  if (counted.length === 0) return { byReason: [], unexplained: [] };
  const withoutRejects =
    sampleRejects.length > 0 ? [sampleRejects.flatMap(amongRejects)] : comparedShards(stage, status);
  const seen = new Map<string, { count: number; bytes: number; isEmptied: boolean; examples: Example[] }>();
  let read = 0;
  // The rejects of a source are names with no text, so they give neither sizes nor examples.
  const hasTexts = rejects.length > 0 && node.from.length > 0;
  for await (const removed of hasTexts ? storedRejects(stage, status) : withoutRejects) {
    for (const [key, group] of groupBy(removed, ({ isLine, reason }) => keyOf(isLine ? 'line' : 'document', reason))) {
      const tally = memoised(seen, key, () => ({ count: 0, bytes: 0, isEmptied: true, examples: [] }));
      const quotable = group.filter((one) => !isBlank(one.text, 0, one.text.length) && quoter.mayQuoteDropped(one));
      tally.count += group.length;
      // A line takes its line feed with it.
      tally.bytes += sum(group, ({ text, isLine, isEmptied }) => (isEmptied ? 0 : text.length + Number(isLine)));
      tally.isEmptied &&= group.every(({ isEmptied }) => isEmptied);
      const label = publicMessage(key, node.origin.folder);
      tally.examples.push(...some(quotable, PER_REASON).map((one) => quoter.quote(one, label)));
    }
    if (++read >= SHARDS && counted.every(([unit, reason]) => seen.has(keyOf(unit, reason)))) break;
  }
  const byReason = counted.map(([unit, reason, count]) => {
    const tally = seen.get(keyOf(unit, reason));
    const bytes = tally && Math.round((tally.bytes * count) / tally.count);
    const examples = some(tally?.examples ?? [], PER_REASON);
    return {
      unit,
      reason,
      count,
      bytes,
      examples,
      isExact: tally?.count === count,
      isEmptied: tally?.isEmptied ?? false,
    };
  });
  return {
    byReason: byReason.sort((left, right) => (right.bytes ?? 0) - (left.bytes ?? 0) || right.count - left.count),
    unexplained: ['line', 'document'].flatMap((unit) => some(seen.get(unit)?.examples ?? [], PER_REASON)),
  };
}
