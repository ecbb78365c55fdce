import { findCached, openPipeline, openStore, type PipelineOptions } from '../api/open.js';
import { type Document, type DroppedRecord, droppedBy, findIn } from '../engine/lineage/find.js';
import { type Copy, follow, type Step, type Tracing } from '../engine/lineage/follow.js';
import { type FoundRow, ShardReader } from '../engine/lineage/shards.js';
import type { StageNode } from '../engine/pipeline/pipeline.js';
import type { StageRun } from '../engine/schedule/stage-run.js';
import { jsonOf } from '../lib/arrow/json-text.js';
import { DataError, UsageError } from '../lib/messages/errors.js';
import { shownPath } from '../lib/messages/paths.js';
import { formatCount, plural } from '../lib/messages/units.js';
import type { Kind } from '../schemas/kinds.js';
import { isModel } from '../stages/corpus/export/model/check.js';
import { jsonCell, oneLine, print, tell } from './terminal.js';

/** After these kinds of rows, documents are packed together and can no longer be followed. */
const TRACED_KINDS: readonly Kind[] = ['pages', 'documents', 'tokens', 'exported-files'];
const MOST_DOCUMENTS = 10;
const SHOWN_CHARACTERS = 70;

/** The export of a model holds no document. */
function isTraced({ kind, from }: StageNode): boolean {
  return TRACED_KINDS.includes(kind) && !isModel(from[0]?.kind);
}

function nameOf({ id, url }: Pick<Document, 'id' | 'url'>): string {
  return oneLine(url ? `${url} (${id})` : id);
}

function quoted(value: unknown): string {
  const characters = [...(typeof value === 'string' ? value : jsonOf(value)).slice(0, 2 * SHOWN_CHARACTERS + 1)];
  const shown = characters.slice(0, SHOWN_CHARACTERS).join('') + (characters.length > SHOWN_CHARACTERS ? '…' : '');
  return typeof value === 'string' ? JSON.stringify(shown) : oneLine(shown);
}

function copyPhrase(copy: Copy, own: Pick<Document, 'id' | 'url'>): string {
  if (copy.id === own.id && copy.url === own.url) return 'first copy under this same id';
  return `${copy.first ? 'first copy' : 'a later copy'} in ${nameOf(copy)}`;
}

function outcomePhrase({ outcome, reason, lines = 0, tokens = 0, removed = [], output }: Step): string {
  const phrases: Record<Step['outcome'], string> = {
    kept: output === undefined ? 'kept' : `went to the output ${quoted(output)}`,
    changed: `${plural(removed.length, 'line')} went, leaving ${formatCount(lines)}`,
    dropped: reason ? `dropped: ${oneLine(reason)}` : 'gone: no row has its id',
    extracted: `${plural(lines, 'line')} of text`,
    tokenized: plural(tokens, 'token'),
    exported: 'exported',
    'not-run': 'not up to date',
    'not-stored': 'its rows are not stored',
  };
  return phrases[outcome];
}

function describe(step: Step, own: Pick<Document, 'id' | 'url'>, width: number): string {
  const { stage, copy, times, columns = {}, removed = [] } = step;
  const set = Object.entries(columns).map(([column, value]) => `${oneLine(column)} = ${quoted(value)}`);
  const repeats = times ? [`given ${formatCount(times)} times`] : [];
  const phrases = [outcomePhrase(step), ...repeats, ...(copy ? [copyPhrase(copy, own)] : []), ...set];
  const indent = ' '.repeat(width + 4);
  const details = removed.flatMap(({ line, reason, text, copy }) => [
    `${indent}line ${line}, ${oneLine(reason)}: ${quoted(text)}`,
    ...(copy ? [`${indent}  ${copyPhrase(copy, own)}`] : []),
  ]);
  return [`${stage.padEnd(width)}  ${phrases.join(', ')}`, ...details].join('\n');
}

function notFound(name: string, sources: readonly StageRun[], shards: ShardReader): DataError {
  const hints = sources.flatMap(({ name, node, report, result }) => {
    if (!result) return [`Stage "${name}" is not up to date: run it first.`];
    const dropped =
      Object.keys(report.dropped).length > 0 && !node.spec.keepsRejects
        ? [`It may be a record that "${name}" dropped: to see those, give that stage keep-rejected: true.`]
        : [];
    if (shards.availabilityOf(result.shards) !== 'downloaded') return dropped;
    return [
      ...dropped,
      `The rows of "${name}" are not stored, so it may be one that the next stage dropped without keep-rejected.`,
    ];
  });
  return new DataError([`no document has the URL or id ${oneLine(name)}.`, ...hints].join(' '));
}

async function show(name: string, stages: readonly StageRun[], tracing: Tracing, isJson?: boolean): Promise<object[]> {
  const sources = stages.filter(({ node }) => node.from.length === 0);
  const found: { source: StageRun; foundRow: FoundRow<Document> }[] = [];
  const dropped: { source: StageRun; record: DroppedRecord }[] = [];
  for (const source of sources) {
    for (const foundRow of await findIn(source, name, tracing.shards, MOST_DOCUMENTS + 1))
      found.push({ source, foundRow });
    for (const record of await droppedBy(source, name, tracing.shards, MOST_DOCUMENTS))
      dropped.push({ source, record });
  }
  if (found.length + dropped.length === 0) throw notFound(name, sources, tracing.shards);
  if (found.length > MOST_DOCUMENTS) tell(`More documents have this name. These are the first ${MOST_DOCUMENTS}.`);

  const width = stages.reduce((most, stage) => Math.max(most, stage.name.length), 0);
  const documents: object[] = [];
  for (const { source, foundRow } of found.slice(0, MOST_DOCUMENTS)) {
    const { id, url, text } = foundRow.cells;
    const input = tracing.shards.producerOf(foundRow.shard)?.work.input;
    const file = input && 'source' in input ? input.source.location : undefined;
    const lines = source.node.kind === 'pages' ? undefined : text.split('\n').length;
    const read = `${lines === undefined ? 'a page' : plural(lines, 'line')}${file ? `, from ${oneLine(shownPath(file))}` : ''}`;
    if (!isJson)
      print(`${documents.length > 0 ? '\n' : ''}${nameOf({ id, url })}\n${source.name.padEnd(width)}  ${read}`);
    const steps: Step[] = [];
    // Each step is shown as soon as it is known, since finding a first copy may take a pass over the corpus.
    for await (const step of follow(source, foundRow, stages, tracing)) {
      steps.push(step);
      if (!isJson) print(describe(step, foundRow.cells, width));
    }
    documents.push({ id, url, stage: source.name, file, lines, steps });
  }
  for (const { source, record } of dropped) {
    const { id, url, reason } = record;
    const step: Step = { stage: source.name, outcome: 'dropped', reason };
    if (!isJson) print(`${documents.length > 0 ? '\n' : ''}${nameOf(record)}\n${describe(step, record, width)}`);
    documents.push({ id, url, stage: source.name, steps: [step] });
  }
  return documents;
}

export async function trace(
  file: string,
  name: string,
  names: string[],
  options: PipelineOptions & { json?: boolean },
): Promise<void> {
  if (name === '') throw new UsageError('give the URL or the id of a document');
  const pipeline = await openPipeline(file, options);
  const store = await openStore(options, file);
  const targets = pipeline.upTo(pipeline.select(names)).filter(isTraced);
  const run = await findCached(pipeline, { store, targets, keepsTasks: true });
  const stages = [...run.stages.values()].filter(({ node }) => targets.includes(node));
  // A run does not ask a shared cache for the shards that a disk budget may free.
  for (const { result } of stages) await store.lookUp(result?.shards ?? []);
  const tracing: Tracing = { shards: new ShardReader(run, store, tell) };
  try {
    const documents = await show(name, stages, tracing, options.json);
    if (options.json) print(JSON.stringify({ trial: options.trial, documents }, jsonCell));
  } finally {
    store.removeTemporaries();
  }
}
