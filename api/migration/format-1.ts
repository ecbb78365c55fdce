import { rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { filesSetting } from '../../engine/schedule/definition.js';
import { joinInputs } from '../../engine/schedule/inputs.js';
import { noteUncheckedCopy } from '../../engine/schedule/urls.js';
import { putList } from '../../engine/store/documents.js';
import { Format1Results, format1Id } from '../../engine/store/format-1.js';
import {
  type ManifestInput,
  putManifest,
  putOutput,
  type SourceFile,
  type StoredManifest,
} from '../../engine/store/manifest.js';
import { ownPaths, pathsMatching, removeIfEmpty } from '../../engine/store/ownership/in-store.js';
import { FORMAT_1_RELEASE } from '../../engine/store/record.js';
import type { Store } from '../../engine/store/store.js';
import { addResult, addTask, noTotals } from '../../engine/store/totals.js';
import { digestOf } from '../../engine/task/key.js';
import type { Input, Json } from '../../engine/task/values.js';
import { parseIfWhole, readIfPresent } from '../../lib/io/optional-files.js';
import { type OldTask, resultOfOldStage, sourceOf, TRAINING_STAGES } from './format-1-results.js';
import { type Entry, forgottenVariants } from './format-1-variants.js';

/**
 * Gives a store of format 1 a manifest for what each stage last was. Until its last step it only adds files, each of
 * them whole, so a migration that is killed leaves a store of format 1, and the next command does it again.
 */

const ENTRY_FILE = /^[\da-f]{32}\.json$/;
const HASH = /^sha256:([\da-f]{64})$/;

/** A pipeline that may have filled the store. Format 1 kept the names of stages only as hashes. */
export interface KnownPipeline {
  readonly file: string;
  readonly stages: readonly string[];
}

interface Migrated {
  readonly manifest: StoredManifest;
  readonly result: Input;
  /** The result's digest, as format 1 computed it. */
  readonly digest: string;
  readonly name?: string;
}

/** A stage among the parameters, as keys saw it. */
interface LinkedStage {
  readonly kind: string;
  readonly shards: readonly string[];
  readonly files: Readonly<Record<string, string>>;
}

function hashIn(value: unknown): string | undefined {
  return typeof value === 'string' ? HASH.exec(value)?.[1] : undefined;
}

function isLinkedStage(value: unknown): value is LinkedStage {
  return typeof value === 'object' && value !== null && 'kind' in value && 'shards' in value;
}

class Migration {
  readonly manifests: Record<string, string> = {};
  readonly variantNames: string[] = [];
  /** By the digest that format 1 had of the result. */
  readonly #done = new Map<string, Migrated>();
  readonly #byId = new Map<string, Migrated>();
  readonly #stagesById = new Map<string, { file: string; name: string }>();
  readonly #trainingTasks = new Map<string, OldTask>();
  readonly #ids: ReadonlySet<string>;
  readonly #names = new Map<string, string>();
  /** A source that is not among these hashes of local files was a URL. */
  readonly #localFiles: ReadonlySet<string>;

  constructor(
    private readonly store: Store,
    private readonly entries: readonly Entry[],
    private readonly pipelines: readonly KnownPipeline[],
  ) {
    for (const { file, stages } of pipelines)
      for (const name of stages) this.#stagesById.set(format1Id(file, name), { file, name });
    this.#ids = new Set(entries.map(({ id }) => id));
    this.#localFiles = new Set(readIfPresent(join(store.root, 'fingerprints.log'))?.match(/[\da-f]{64}/g));
    for (const { inputs } of entries)
      for (const [name, digest] of Object.entries(inputs)) this.#names.set(digest, name);
  }

  #task(key: string): OldTask | undefined {
    const record = this.store.readRecord(key);
    return record && ({ ...record, madeAt: statSync(this.store.recordPath(key)).mtimeMs } as OldTask);
  }

  /** Finds the tasks that trained, and lets the first run tell whether a URL has changed since it was read. */
  scanTasks(): void {
    for (const path of ownPaths(this.store.root, 'tasks')) {
      const key = basename(path, '.json');
      const task = this.#task(key);
      if (!task) continue;
      if (TRAINING_STAGES.includes(task.description.stage)) this.#trainingTasks.set(key, task);
      const identity = hashIn(sourceOf(task));
      if (identity && !this.#localFiles.has(identity)) noteUncheckedCopy(this.store, identity, task.madeAt);
    }
  }

  /** Names each after the stage that it varies, as in `model/1a2b3c4d`. */
  #variants(): Entry[] {
    return forgottenVariants(this.entries, this.#trainingTasks).map((variant) => {
      const { file = '', name = 'model' } = this.#stagesById.get(variant.id) ?? {};
      const ownName = `${name}/${digestOf(variant.keys.toSorted()).slice(0, 8)}`;
      this.variantNames.push(ownName);
      this.#stagesById.set(format1Id(file, ownName), { file, name: ownName });
      return { ...variant, id: format1Id(file, ownName) };
    });
  }

  /** The result that a parameter stood for: a whole stage, a kept step of a model, or a tokenizer's file. */
  #linked(parameter: string, value: Json): ManifestInput | undefined {
    const wanted = isLinkedStage(value) ? Object.entries(value.files) : [['tokenizer.json', value]];
    const kind = isLinkedStage(value) ? value.kind : 'tokenizer';
    const isWhole = this.#done.has(digestOf(value));
    for (const [digest, { manifest, result, name: known }] of this.#done) {
      const holds = (prefix: string): boolean =>
        wanted.every(([name, hash]) => result.files[prefix + name]?.sha256 === hashIn(hash));
      const folders = Object.keys(result.files).map((name) => name.replace(/[^/]*$/, ''));
      const prefix = isWhole ? '' : ['', ...folders].find(holds);
      if (isWhole ? digest !== digestOf(value) : result.kind !== kind || prefix === undefined || wanted.length === 0)
        continue;
      const name = known ?? this.#names.get(digest) ?? parameter;
      return {
        parameter,
        name,
        folder: prefix?.slice(0, -1) || undefined,
        manifest: manifest.id,
        digest: manifest.digest,
      };
    }
    return undefined;
  }

  /** A tokenizer that was neither a local file nor a download came from a stage. */
  #linksOf({ settings }: Entry, tasks: readonly OldTask[] = []): [string, Json][] {
    const isDownload = (hash: string): boolean => tasks.some(({ files }) => files.download?.sha256 === hash);
    const isStage = (name: string, value: Json): boolean => {
      const hash = name === 'tokenizer' ? hashIn(value) : undefined;
      if (hash === undefined) return isLinkedStage(value);
      return this.#linked(name, value) !== undefined || !(this.#localFiles.has(hash) || isDownload(hash));
    };
    return Object.entries(settings).flatMap(([name, value]) =>
      ([value].flat() as Json[]).flatMap((item): [string, Json][] => (isStage(name, item) ? [[name, item]] : [])),
    );
  }

  /** The entries that may be those of a stage of this name. */
  #idsOf(stage: string): string[] {
    return this.pipelines.map(({ file }) => format1Id(file, stage)).filter((id) => this.#ids.has(id));
  }

  /** A filter that dropped nothing has the digest of its input, so the name decides where it can. */
  #input(name: string, digest: string): Migrated | undefined {
    const named = this.#idsOf(name).map((id) => this.#byId.get(id));
    return (
      named.find((one) => one?.digest === digest) ?? (named.includes(undefined) ? undefined : this.#done.get(digest))
    );
  }

  #isReady(entry: Entry): boolean {
    return (
      Object.entries(entry.inputs).every(([name, digest]) => this.#input(name, digest)) &&
      this.#linksOf(entry).every(([name, value]) => this.#linked(name, value))
    );
  }

  /** A stage goes after those that it read. Where those are forgotten, the oldest goes first, without them. */
  async migrateAll(): Promise<void> {
    for (const waiting = [...this.entries, ...this.#variants()]; waiting.length > 0; ) {
      const ready = waiting.findIndex((entry) => this.#isReady(entry));
      await this.#migrate(waiting.splice(Math.max(0, ready), 1)[0]);
    }
  }

  async #migrate(entry: Entry): Promise<void> {
    const { store } = this;
    const byKey = new Map(entry.keys.map((key) => [key, this.#task(key)]));
    const tasks = entry.keys.flatMap((key) => byKey.get(key) ?? []);
    // `gc` had already taken this result.
    if (tasks.length < entry.keys.length) return;
    const {
      use,
      version,
      'its file': code,
      'keep-rejected': keepsRejects,
      'shard-codec': compression,
      ...params
    } = entry.settings;
    const from = Object.entries(entry.inputs).map(([name, digest]) => ({
      name,
      digest,
      done: this.#input(name, digest) ?? this.#done.get(digest),
    }));
    const inputs = from.every(({ done }) => done) ? from.map(({ done }) => done?.result as Input) : undefined;
    const input = inputs?.length ? joinInputs(inputs) : undefined;
    const old = { use: String(use), settings: entry.settings, tasks, inputs, input };
    const { rejects, isTrial, ...result } = await resultOfOldStage(old, store);
    if (from.length > 0 && !input && tasks.length === 0) return;

    const links = this.#linksOf(entry, tasks);
    const settings = Object.entries(params).filter(([name]) => !links.some(([parameter]) => parameter === name));
    const isFileList = (value: Json): value is string[] =>
      Array.isArray(value) && value.length > 0 && value.every(hashIn);
    const totals = noTotals();
    for (const task of tasks) addTask(totals, task);
    addResult(totals, result, input);
    const downloads =
      tasks.some(
        (task) =>
          task.description.stage === use && !this.#localFiles.has(hashIn(sourceOf(task)) ?? '') && sourceOf(task),
      ) || from.some(({ done }) => done?.manifest.cost === 'download' && !done.manifest.isStored);
    const manifest = putManifest(store, {
      definition: {
        use: String(use),
        version: Number(version),
        code: hashIn(code),
        keepsRejects: keepsRejects === true,
        compression: compression === 'zstd' ? 'zstd' : 'snappy',
        // Format 1 did not keep the size of a trial, so this value matches no `--trial` that can be given today.
        trial: isTrial ? 0 : undefined,
        settings: Object.fromEntries(
          settings.map(([name, value]) => [name, isFileList(value) ? filesSetting(value) : value]),
        ),
      },
      inputs: [
        ...from.map(({ name, digest, done }) => ({
          parameter: 'from',
          name,
          manifest: done?.manifest.id,
          digest: done?.manifest.digest ?? digest,
        })),
        ...links.map(
          ([name, value]) => this.#linked(name, value) ?? { parameter: name, name, digest: digestOf(value) },
        ),
      ],
      parts:
        use === 'train'
          ? Object.fromEntries((params.keep as number[]).map((step) => [step, `step-${step}`]))
          : undefined,
      sources: putList(store, this.#sourcesOf(settings, tasks)),
      ...putOutput(store, result, rejects),
      tasks: putList(store, entry.keys),
      totals,
      releases: [FORMAT_1_RELEASE],
      isStored:
        result.shards.length === 0 ||
        result.shards.filter((shard) => store.has(shard)).length > result.shards.length / 2,
      isVolatile: !code && (use === 'export' || use === 'pretrained'),
      cost: !code && TRAINING_STAGES.includes(String(use)) ? 'training' : downloads ? 'download' : undefined,
    });
    this.manifests[entry.id] = manifest.id;
    const migrated = { manifest, result, digest: digestOf(result), name: this.#stagesById.get(entry.id)?.name };
    this.#done.set(migrated.digest, migrated);
    this.#byId.set(entry.id, migrated);
  }

  /** Format 1 kept the hashes of files, and no names. The hash of a URL says nothing of its content. */
  *#sourcesOf(settings: readonly [string, Json][], tasks: readonly OldTask[]): Generator<SourceFile> {
    for (const [parameter, value] of settings) {
      for (const hash of [value].flat().flatMap((item) => hashIn(item) ?? []))
        yield { parameter, sha256: !Array.isArray(value) || this.#localFiles.has(hash) ? hash : undefined };
    }
    const converted = tasks.find(
      ({ description }) => description.stage === 'pretrained' && description.phase === 'convert',
    );
    for (const sha256 of JSON.stringify(converted?.description.params ?? '').match(/[\da-f]{64}/g) ?? [])
      yield { sha256 };
  }
}

export async function migrateFormat1(store: Store, pipelines: readonly KnownPipeline[]): Promise<void> {
  const folder = join(store.root, 'history');
  const files = pathsMatching(folder, ENTRY_FILE)
    .map((path) => ({ path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((left, right) => left.time - right.time);
  const entries = files.flatMap(({ path }) => {
    const entry = parseIfWhole<Entry | null>(readIfPresent(path));
    return entry?.keys ? { ...entry, id: basename(path, '.json') } : [];
  });
  // A command beside this one has finished the migration, and may have removed some of those files.
  if (store.format() !== 1) return;
  const migration = new Migration(store, entries, pipelines);
  migration.scanTasks();
  await migration.migrateAll();
  new Format1Results(store).write({
    time: new Date(files.at(-1)?.time ?? 0).toISOString(),
    manifests: migration.manifests,
    names: [
      ...new Set([
        ...pipelines.flatMap(({ stages }) => stages),
        ...entries.flatMap(({ inputs }) => Object.keys(inputs)),
        ...migration.variantNames,
      ]),
    ],
  });
  store.markFormat();
  for (const { path } of files) rmSync(path, { force: true });
  removeIfEmpty(folder);
  store.removeTemporaries();
}
