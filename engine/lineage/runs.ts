import { closest } from 'fastest-levenshtein';
import { memoised } from '../../lib/algorithms/collections.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { withoutSecrets } from '../../lib/messages/secrets.js';
import { FORMAT_1_RUN, Format1Results } from '../store/format-1.js';
import {
  History,
  type HistoryFile,
  lastFinished,
  type PipelinePlace,
  pipelineAt,
  type RecordedStage,
  type RunRecord,
  variantOf,
} from '../store/history.js';
import { findManifest, isIntact, lookUpResult } from '../store/manifest.js';
import type { Store } from '../store/store.js';

/** A pipeline's runs as the user names them: by a tag, by an id, or as `last`. It needs none of the pipeline's files. */

export const LAST = 'last';

const TAG = /^[\p{L}\p{N}][\p{L}\p{N}._+-]{0,59}$/u;
const RUN_ID = /^[\da-f]{8}$/;
const MOST_LISTED = 8;

export interface PipelineName {
  readonly file: string;
  readonly place: PipelinePlace;
  /** The names that its stages may have had in a store of format 1, which kept only their hashes. */
  stageNames(): Iterable<{ name: string; group: string }>;
}

function damaged({ name, path }: HistoryFile, advice: string): DataError {
  return new DataError(`${shownPath(path)}, the record of "${name}", is damaged. ${advice}`);
}

/** The stages of a run whose rows or files are no longer all in the store. Runs may share `intact`, by manifest. */
export function lostStages(store: Store, { stages }: RunRecord, intact = new Map<string, boolean>()): string[] {
  const isWhole = (id: string): boolean => {
    const manifest = findManifest(store, id);
    return manifest !== undefined && isIntact(store, manifest);
  };
  return stages.flatMap(({ name, manifest }) => (memoised(intact, manifest, () => isWhole(manifest)) ? [] : name));
}

/** Asks the shared cache about the results of runs, so that those which it has do not count as lost. */
export async function lookUpRuns(store: Store, records: Iterable<RunRecord | undefined>): Promise<void> {
  if (!store.shared) return;
  const ids = new Set([...records].flatMap((record) => record?.stages.map(({ manifest }) => manifest) ?? []));
  for (const id of ids) await lookUpResult(store, findManifest(store, id));
}

export class PipelineRuns {
  readonly history: History;

  constructor(
    private readonly store: Store,
    private readonly pipeline: PipelineName,
  ) {
    this.history = History.of(store, pipeline.place);
  }

  get #shownName(): string {
    return shownPath(pipelineAt(this.store, this.pipeline.place));
  }

  #format1(): HistoryFile | undefined {
    const results = new Format1Results(this.store);
    const { record, path } = results;
    if (!record) return results.isDamaged ? { name: FORMAT_1_RUN, path } : undefined;
    const groups = new Map([...this.pipeline.stageNames()].map(({ name, group }) => [name, group]));
    const stages = [...new Set([...groups.keys(), ...record.names])].flatMap((name) => {
      const manifest = results.manifestOf(this.pipeline.file, name);
      return manifest ? { name, group: groups.get(name) ?? name, manifest } : [];
    });
    const run = {
      id: FORMAT_1_RUN,
      time: record.time,
      pipeline: this.pipeline.place,
      outcome: 'done',
      stages,
    } as const;
    return stages.length > 0 ? { name: FORMAT_1_RUN, path, record: run } : undefined;
  }

  /** From the newest. A damaged record is read from a tag's copy, if it has one. */
  all(): HistoryFile[] {
    const copies = new Map(this.history.tags().map(({ record }) => [record?.id, record]));
    const runs = [...this.history.runs()].map((run) => ({ ...run, record: run.record ?? copies.get(run.name) }));
    return [...runs, ...[this.#format1() ?? []].flat()];
  }

  #ofVariant(set: readonly string[], trial?: number): HistoryFile[] {
    const wanted = variantOf({ set: set.map(withoutSecrets), trial });
    const isWanted = (record: RunRecord): boolean =>
      record.trial === trial && (set.length === 0 || !record.set || variantOf(record) === wanted);
    const all = this.all();
    const runs = all.filter(({ record }) => !record || isWanted(record));
    if (runs.length > 0) return runs;
    const how = all.length > 0 ? ' with these settings. "affinage log" lists those that it has' : '';
    throw new DataError(`${this.#shownName} has no run in ${shownPath(this.store.root)}${how}.`);
  }

  /** The newest run that is not a trial, unless one is asked for. */
  newest(set: readonly string[], trial?: number): RunRecord {
    const [run] = this.#ofVariant(set, trial);
    if (!run.record) throw damaged(run, 'Name an earlier run with --at, or run the pipeline again.');
    return run.record;
  }

  /** Each stage as it last finished. With `stage`, only that one has to be certain. */
  #last(set: readonly string[], trial?: number, stage?: string): RunRecord {
    const records: RunRecord[] = [];
    for (const run of this.#ofVariant(set, trial)) {
      const isSettled = records.some(({ stages }) => stages.some(({ name }) => !stage || name === stage));
      if (run.record) records.push(run.record);
      // The damaged run may have finished any stage, so nothing older can be called its last result.
      else if (isSettled) break;
      else throw damaged(run, 'Name an earlier run with --at, or run the pipeline again.');
    }
    return { ...records[0], id: LAST, held: undefined, stages: lastFinished(records) };
  }

  /** `set` and `trial` narrow what `last` stands for. */
  select(at: string, set: readonly string[], trial?: number, stage?: string): RunRecord {
    if (at === LAST) return this.#last(set, trial, stage);
    const named = [...this.history.tags(), ...this.all()];
    const found = named.find(({ name }) => name === at);
    if (found?.record) return found.record;
    if (found) throw damaged(found, '"affinage log" lists the runs that can be opened.');
    const names = [LAST, ...named.map(({ name }) => name)];
    const nearest = closest(at, names);
    const listed = [...new Set([nearest, ...names])].slice(0, MOST_LISTED).join(', ');
    throw new UsageError(`${this.#shownName} has no run or tag "${at}". The nearest are: ${listed}.`);
  }

  /** The run, with the stages below its own that earlier runs finished on the very same input. */
  withStagesBelow(record: RunRecord): RunRecord {
    const digestOf = ({ manifest }: RecordedStage): string | undefined => findManifest(this.store, manifest)?.digest;
    const digests = new Map(record.stages.map((stage) => [stage.name, digestOf(stage)]));
    const candidates = lastFinished(
      [...this.history.records()].filter((other) => variantOf(other) === variantOf(record)),
    );
    const stages = [...record.stages];
    const follows = ({ name, manifest: id }: RecordedStage): boolean => {
      const manifest = digests.has(name) ? undefined : findManifest(this.store, id);
      if (!manifest || manifest.inputs.length === 0) return false;
      return (
        manifest.inputs.every((input) => digests.get(input.name) === input.digest) && isIntact(this.store, manifest)
      );
    };
    for (let next = candidates.find(follows); next; next = candidates.find(follows)) {
      stages.push(next);
      digests.set(next.name, digestOf(next));
    }
    return { ...record, stages };
  }

  tag(name: string, record: RunRecord): void {
    if (!TAG.test(name) || RUN_ID.test(name) || [LAST, FORMAT_1_RUN].includes(name)) {
      const rule = 'Use up to 60 letters, digits and _ - + . that make neither "last" nor the id of a run.';
      throw new UsageError(`"${name}" cannot be a tag. ${rule}`);
    }
    const taken = this.history.tags().find((tag) => tag.name === name)?.record;
    // Moving a tag would leave its old run to `gc` without a word.
    if (taken && JSON.stringify(taken.stages) !== JSON.stringify(record.stages))
      throw new UsageError(`"${name}" already names the run ${taken.id}. Remove it first with --delete.`);
    if (record.stages.length === 0)
      throw new DataError(`the run ${record.id} finished no stage. Pick another with --at.`);
    const lost = lostStages(this.store, record);
    if (lost.length === record.stages.length) throw new DataError(`the run ${record.id} has lost ${lost.join(', ')}.`);
    this.history.tag(name, record);
  }

  untag(name: string): void {
    const tags = this.history.tags().map((tag) => tag.name);
    const nearest = tags.length > 0 ? ` The nearest is ${closest(name, tags)}.` : '';
    if (!tags.includes(name)) throw new UsageError(`${this.#shownName} has no tag "${name}".${nearest}`);
    this.history.untag(name);
  }
}
