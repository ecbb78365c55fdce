import type { TaskRecord } from '../../engine/store/record.js';
import type { Store } from '../../engine/store/store.js';
import type { Input, Json, Result, Shard } from '../../engine/task/values.js';
import { groupBy, sum } from '../../lib/algorithms/collections.js';
import { sha256 } from '../../lib/algorithms/hashing.js';
import { crawlUrl, drawPaths, readPathList } from '../../lib/formats/common-crawl.js';
import type { Kind } from '../../schemas/kinds.js';

/**
 * Format 1 kept a stage's tasks in no order, and not its result. This is how the stages of that format put their tasks'
 * outputs together. It describes stored data, so it does not change when a stage does.
 */

// biome-ignore lint/suspicious/noExplicitAny: each stage and phase had parameters of its own
type Loose = Record<string, any>;

export interface OldTask extends Omit<TaskRecord, 'description'> {
  readonly description: { stage: string; phase: string; params: Loose; input: Loose };
  readonly madeAt: number;
}

export interface OldStage {
  readonly use: string;
  readonly settings: Loose;
  readonly tasks: readonly OldTask[];
  /** Absent if the store had forgotten one of the results that the stage read. */
  readonly inputs?: readonly Input[];
  readonly input?: Input;
}

export interface OldResult extends Input {
  readonly rejects: readonly Shard[];
  /** Whether it read only the start of its sources. */
  readonly isTrial: boolean;
}

export const TRAINING_STAGES: readonly string[] = ['train', 'fine-tune', 'train-head'];

/** The stages that are not here gave the kind of rows that they took. */
const KINDS: Record<string, Kind> = {
  export: 'exported-files',
  'train-tokenizer': 'tokenizer',
  'train-ngram': 'ngram-model',
  tokenize: 'tokens',
  pack: 'sequences',
  mask: 'masked-sequences',
  train: 'model',
  pretrained: 'model',
  dataset: 'sentences',
  embed: 'word-vectors',
  'fine-tune': 'predictions',
  'train-head': 'predictions',
  score: 'scores',
};

/** A shard as keys saw it. */
function nameOf({ folder, sha256 }: Shard): string {
  return `${folder ? `${folder}/` : ''}sha256:${sha256}`;
}

export function sourceOf({ description }: OldTask): string | undefined {
  return [description.input.source].flat()[0];
}

function ofPhase(tasks: readonly OldTask[], phase: string): OldTask[] {
  return tasks.filter(({ description }) => description.phase === phase);
}

async function drawnFiles({ settings, tasks }: OldStage, store: Store): Promise<string[]> {
  const list = ofPhase(tasks, 'download')[0]?.files.download;
  if (!list || !store.has(list)) return ofPhase(tasks, 'read').flatMap((task) => sourceOf(task) ?? []);
  const paths = await readPathList(store.locate(list, 'wet.paths.gz'), 'WET');
  const drawn = drawPaths(paths, settings.count === 'all' ? paths.length : settings.count, settings.seed);
  return drawn.map((path) => `sha256:${sha256(crawlUrl(settings['base-url'], path))}`);
}

/** The tasks of a source, file by file. A file with none was left out of a trial. */
async function tasksByFile(stage: OldStage, store: Store): Promise<OldTask[][]> {
  const { use, settings, tasks } = stage;
  const bySource = groupBy(new Set(ofPhase(tasks, 'read')), sourceOf);
  if (use !== 'dataset') {
    const startOf = ({ description }: OldTask): number => description.input.source[1]?.start ?? 0;
    const files: string[] = settings.files ?? (await drawnFiles(stage, store));
    return files.map((file) => bySource.get(file)?.sort((left, right) => startOf(left) - startOf(right)) ?? []);
  }
  return ['train', 'dev', 'test', 'files'].flatMap((name) => {
    const split = JSON.stringify(name === 'files' ? settings.split : { [name]: [''] });
    const isOfSplit = ({ description }: OldTask): boolean => JSON.stringify(description.params.split) === split;
    return ((settings[name] ?? []) as string[]).map((file) => bySource.get(file)?.filter(isOfSplit) ?? []);
  });
}

/**
 * Orders tasks as their input shards were. Where two input shards are equal, the task that kept more rows came first,
 * since copies are removed from later shards.
 */
function inOrderOfInput(tasks: readonly OldTask[], input: Input | undefined): OldTask[] {
  const rowsOf = ({ shards }: OldTask): number => sum(shards, (shard) => shard.bytes);
  const waiting = groupBy(
    tasks.toSorted((left, right) => rowsOf(right) - rowsOf(left)),
    ({ description }) => description.input.joined?.[0],
  );
  const ordered: OldTask[] = [];
  const shards = input?.shards ?? [];
  const filled = shards.filter(({ rows }) => rows > 0).map(nameOf);
  for (let at = 0, filledAt = 0, covered = 0; at < shards.length; at++) {
    const isNext = ({ description: { input } }: OldTask): boolean =>
      input.joined.length === 1 ||
      input.joined.every((name: string, offset: number) => name === filled[filledAt + offset]);
    const candidates = filledAt < covered ? [] : (waiting.get(nameOf(shards[at])) ?? []);
    const index = candidates.findIndex(isNext);
    if (index >= 0) {
      covered = shards[at].rows > 0 ? filledAt + candidates[index].description.input.joined.length : covered;
      ordered.push(...candidates.splice(index, 1));
    }
    if (shards[at].rows > 0) filledAt++;
  }
  return [...ordered, ...[...waiting.values()].flat().sort((left, right) => left.madeAt - right.madeAt)];
}

/** `shard` wrote one shard for each inbox, whose number the last pass of the delivery gave. */
function inOrderOfInbox(tasks: readonly OldTask[]): OldTask[] {
  const numbers = new Map<string, number>();
  for (const { description, sent } of ofPhase(tasks, 'scatter').filter(({ description }) => description.params.isLast))
    for (const piece of sent) numbers.set(nameOf(piece), description.params.low + Number(piece.channel));
  const numberOf = ({ description }: OldTask): number => numbers.get(description.input.joined[0]) ?? 0;
  const written = ofPhase(tasks, 'write').sort((left, right) => numberOf(left) - numberOf(right));
  return [...written, ...ofPhase(tasks, 'writeEmpty')];
}

function filesOf(tasks: readonly OldTask[], store: Store): Result['files'] {
  const own = tasks.filter(({ description }) => description.stage !== 'engine');
  return Object.fromEntries(
    own.flatMap(({ files }) => Object.entries(files).map(([name, file]) => [name, store.locate(file, name)])),
  );
}

/** The first seed tried every cell, the dev split chose one, and the other seeds repeated that. */
function searchResult({ settings, tasks }: OldStage, store: Store): Result {
  const runs = tasks.flatMap((task) => {
    const { 'learning-rate': rate, batch, seed } = task.description.params;
    return seed === undefined ? [] : { task, rate, batch, seed, summary: task.summary as Loose };
  });
  const [firstSeed, ...laterSeeds] = settings.seed as number[];
  const grid = runs
    .filter(({ seed }) => seed === firstSeed)
    .sort((one, other) => one.rate - other.rate || one.batch - other.batch);
  const chosen = grid.reduce((best, run) => (run.summary.dev > best.summary.dev ? run : best));
  const repeats = laterSeeds.flatMap((later) => runs.filter(({ seed }) => seed === later));
  const laterFiles = repeats.flatMap(({ task, seed }) =>
    Object.entries(filesOf([task], store)).flatMap(([name, file]) =>
      name.endsWith('.conllu') ? [[`seed-${seed}/${name}`, file]] : [],
    ),
  );
  return {
    shards: [chosen, ...repeats].flatMap(({ task }) => task.shards),
    files: { ...filesOf([chosen.task], store), ...Object.fromEntries(laterFiles) },
    meta: {
      task: settings.task,
      baseline: ofPhase(tasks, 'survey')[0].summary as Json,
      'learning-rate': chosen.rate,
      batch: chosen.batch,
      runs: [...grid, ...repeats].map(({ rate, batch, seed, summary }) => ({
        'learning-rate': rate,
        batch,
        seed,
        ...summary,
      })),
    },
  };
}

function metaOf({ use, settings, tasks, input, inputs = [] }: OldStage): Result['meta'] {
  const { length, normalize, unit, rate, seed } = settings;
  if (use === 'train') return tasks[0].summary as Result['meta'];
  if (use === 'train-ngram') return { normalize };
  if (use === 'pack')
    return { ...input?.meta, length, validationSequences: sum(tasks, ({ summary }) => Number(summary)) };
  if (use !== 'mask')
    return ['export', 'train-tokenizer', 'tokenize', 'stats'].includes(use) ? {} : (input?.meta ?? {});
  const validationSequences = sum(inputs, ({ meta }) => Number(meta.validationSequences ?? 0));
  return { ...input?.meta, mask: { unit, rate, seed }, validationSequences };
}

function kindOf({ use, input, tasks }: OldStage): Kind {
  if (use !== 'stats') return KINDS[use] ?? input?.kind ?? 'documents';
  return ofPhase(tasks, 'datasetStatistics').length > 0 ? 'dataset-statistics' : 'corpus-statistics';
}

export async function resultOfOldStage(stage: OldStage, store: Store): Promise<OldResult> {
  const { tasks, input } = stage;
  // A user's stage may have any name.
  const use = stage.settings['its file'] ? '' : stage.use;
  const known = { ...stage, use };
  const kind = kindOf(known);
  if (kind === 'predictions') return { kind, ...searchResult(stage, store), rejects: [], isTrial: false };

  const byFile = ['crawl-sample', 'read', 'wikipedia', 'dataset'].includes(use) && (await tasksByFile(stage, store));
  const cutShort = ofPhase(tasks, 'firstShards');
  const givers = tasks.filter(({ shards, rejects }) => shards.length + rejects.length > 0);
  const ordered = byFile
    ? [...byFile.flat(), ...cutShort]
    : use === 'shard'
      ? inOrderOfInbox(tasks)
      : inOrderOfInput(givers, input);
  const passesOn = use === 'sample' && givers.length === 0;
  const keepsFiles = !(use in KINDS || use === 'stats') || use === 'pack' || use === 'mask';
  return {
    kind,
    shards: passesOn ? (input?.shards ?? []) : ordered.flatMap(({ shards }) => shards),
    files: { ...(keepsFiles ? input?.files : {}), ...filesOf(tasks, store) },
    meta: metaOf(known),
    rejects: ordered.flatMap(({ rejects }) => rejects),
    isTrial: cutShort.length > 0 || (byFile || []).some((ofFile) => ofFile.length === 0),
  };
}
