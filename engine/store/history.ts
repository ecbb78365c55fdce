import { existsSync, rmSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { sha256, sha256OfFile } from '../../lib/algorithms/hashing.js';
import { isFile } from '../pipeline/recipes.js';
import { readChecked, withChecksum } from './documents.js';
import { ownPaths, pathsMatching } from './ownership/in-store.js';
import { realPath } from './ownership/locations.js';
import type { Store } from './store.js';

/** The records of each pipeline's runs, and its tags. No key depends on them. */

const RUN_FILE = /^(\d{13})-([\da-f]{8})\.json$/;
const TAG_FILE = /^(.+)\.tag\.json$/;
const RECIPE = 'recipe:';

/** A project may move with its store or without it, so its pipeline is known by either path. */
export interface PipelinePlace {
  readonly path: string;
  readonly fromStore: string;
  /** Of the file. It tells a pipeline that has moved apart from its store from another of the same name. */
  readonly sha256?: string;
}

export interface RecordedStage {
  readonly name: string;
  readonly group: string;
  readonly manifest: string;
}

export interface RunRecord {
  readonly id: string;
  /** When it began, in ISO 8601. */
  readonly time: string;
  readonly pipeline: PipelinePlace;
  /** Its `--set`s. A store of format 1 did not keep them. */
  readonly set?: readonly string[];
  readonly trial?: number;
  /** A run that is at work, or was killed or interrupted, is `unfinished`. */
  readonly outcome: 'done' | 'failed' | 'unfinished';
  /** Those that finished, whether they ran or were cached. */
  readonly stages: readonly RecordedStage[];
  /** The stages that failed, with the start of each one's message. Earlier releases did not keep them. */
  readonly failures?: readonly { readonly stage: string; readonly message: string }[];
  /** The manifests of earlier results that its unfinished training reads. */
  readonly held?: readonly string[];
}

/** A run or a tag. It has no `record` if its file is damaged. */
export interface HistoryFile {
  readonly name: string;
  readonly path: string;
  readonly record?: RunRecord;
}

/** A run's id is the start of the one that its temporary files and tasks go by. */
export function shortRunId(runId: string): string {
  return runId.slice(0, 8);
}

export function recipePlace(name: string): PipelinePlace {
  return { path: RECIPE + name, fromStore: RECIPE + name };
}

export function filePlace(store: Store, file: string): PipelinePlace {
  const path = realPath(file);
  return {
    path,
    fromStore: relative(realPath(store.root), path),
    sha256: isFile(path) ? sha256OfFile(path) : undefined,
  };
}

/** The name of the recipe, or the file where it is now. */
export function pipelineAt(store: Store, { path, fromStore }: PipelinePlace): string {
  if (path.startsWith(RECIPE)) return path.slice(RECIPE.length);
  const beside = resolve(realPath(store.root), fromStore);
  return existsSync(beside) ? beside : path;
}

/** Runs with the same `--set`s and `--trial` are of one variant. */
export function variantOf({ set = [], trial }: Pick<RunRecord, 'set' | 'trial'>): string {
  const lastOfEach = new Map(set.map((setting) => [setting.split('=')[0], setting]));
  return JSON.stringify([[...lastOfEach.values()].sort(), trial]);
}

/** Each stage as it last finished, given runs from the newest. */
export function lastFinished(records: Iterable<RunRecord>): RecordedStage[] {
  const last = new Map<string, RecordedStage>();
  for (const { stages } of records) for (const stage of stages) if (!last.has(stage.name)) last.set(stage.name, stage);
  return [...last.values()];
}

/** One pipeline's folder under `log/`. */
export class History {
  constructor(
    private readonly store: Store,
    readonly folder: string,
  ) {}

  static all(store: Store): History[] {
    return Array.from(ownPaths(store.root, 'log'), (folder) => new History(store, folder));
  }

  static of(store: Store, place: PipelinePlace): History {
    const known = History.all(store).flatMap((history) => {
      const last = history.#place();
      return last ? [{ history, last }] : [];
    });
    const isGone = (last: PipelinePlace): boolean =>
      !last.path.startsWith(RECIPE) && !existsSync(pipelineAt(store, last));
    const moved = known.filter(
      ({ last }) => last.sha256 === place.sha256 && basename(last.path) === basename(place.path) && isGone(last),
    );
    const found =
      known.find(({ last }) => last.fromStore === place.fromStore) ??
      known.find(({ last }) => last.path === place.path) ??
      (moved.length === 1 ? moved[0] : undefined);
    if (found) return found.history;
    for (let attempt = 0; ; attempt++) {
      const folder = join(store.root, 'log', sha256(`${attempt} ${place.fromStore}`).slice(0, 16));
      if (!known.some(({ history }) => history.folder === folder)) return new History(store, folder);
    }
  }

  #place(): PipelinePlace | undefined {
    for (const record of this.records()) return record.pipeline;
    return this.tags().find(({ record }) => record)?.record?.pipeline;
  }

  /** From the newest. Each is read only when it is reached. */
  *runs(): Generator<HistoryFile> {
    for (const path of pathsMatching(this.folder, RUN_FILE).sort().reverse()) {
      const [, , name] = RUN_FILE.exec(basename(path)) as RegExpExecArray;
      yield { name, path, record: readChecked(path) };
    }
  }

  /** The runs whose records are whole, from the newest. */
  *records(): Generator<RunRecord> {
    for (const { record } of this.runs()) if (record) yield record;
  }

  write(record: RunRecord): void {
    const name = `${String(Date.parse(record.time)).padStart(13, '0')}-${record.id}.json`;
    this.store.writeText(join(this.folder, name), withChecksum(record), { flush: true });
  }

  #tagPath(name: string): string {
    return join(this.folder, `${name}.tag.json`);
  }

  /** A tag holds a copy of its run's record, so that it outlives damage to the other. */
  tags(): HistoryFile[] {
    return pathsMatching(this.folder, TAG_FILE)
      .sort()
      .map((path) => ({ name: basename(path).replace(TAG_FILE, '$1'), path, record: readChecked(path) }));
  }

  tag(name: string, record: RunRecord): void {
    this.store.writeText(this.#tagPath(name), withChecksum(record), { flush: true });
  }

  untag(name: string): void {
    rmSync(this.#tagPath(name));
  }
}
