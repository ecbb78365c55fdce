import { isDeepStrictEqual } from 'node:util';
import { memoised, sum } from '../../lib/algorithms/collections.js';
import { sha256 } from '../../lib/algorithms/hashing.js';
import { readIndex, readList, writeIndex } from '../store/documents.js';
import type { History } from '../store/history.js';
import {
  costlyManifests,
  type Definition,
  findManifest,
  hasWholeLists,
  isIntact,
  lookUpResult,
  type Manifest,
  type StoredManifest,
} from '../store/manifest.js';
import type { Store } from '../store/store.js';
import type { StageRun } from './stage-run.js';

/**
 * Finds what earlier releases gave for a stage: a manifest that, with those above it, differs from today's pipeline
 * only in the versions of stages and in the defaults that came with them.
 */

export interface EarlierResult {
  readonly manifest: StoredManifest;
  /** The corrections that it lacks, in words. */
  readonly missingCorrections: readonly string[];
}

/**
 * The corrections that a manifest lacks, or undefined if the user has changed the stage, so that the manifest is not
 * its result.
 */
type Corrections = ReadonlySet<string> | undefined;

function importsKey(code: string): string {
  return sha256(`first imports ${code}`);
}

/** Whether the settings differ only where the user left them out, and a new version may have brought a new default. */
function haveSameSettings(then: Definition, now: Definition, { node }: StageRun): boolean {
  const { incidental = [], formerDefaults = {} } = node.stage;
  const wasLeftOut = (name: string): boolean =>
    then.written
      ? !then.written.includes(name)
      : isDeepStrictEqual(then.settings[name], formerDefaults[name]) || !(name in then.settings);
  const isLeftOut = (name: string): boolean => !now.written?.includes(name) && wasLeftOut(name);
  return Object.keys({ ...then.settings, ...now.settings }).every(
    (name) =>
      incidental.includes(name) ||
      isDeepStrictEqual(then.settings[name], now.settings[name]) ||
      (isLeftOut(name) && (then.version !== now.version || !(name in then.settings))),
  );
}

function correctionOf({ name, node }: StageRun, then: Definition): string {
  const { version, corrections = {} } = node.stage;
  const texts = Object.entries(corrections).flatMap(([since, text]) => (Number(since) > then.version ? text : []));
  return `version ${version} of ${then.use}, in "${name}"${texts.length > 0 ? ` (${texts.join('; ')})` : ''}`;
}

export class Upgrades {
  readonly #manifests = new Map<string, StoredManifest | undefined>();
  readonly #compared = new Map<string, Promise<Corrections>>();
  #costly?: StoredManifest[];

  constructor(
    private readonly store: Store,
    private readonly history: History,
    /** The manifest that a stage of this name had in a store of format 1. */
    private readonly format1: (stage: string) => string | undefined,
  ) {}

  #manifest(id: string | undefined): StoredManifest | undefined {
    return id === undefined ? undefined : memoised(this.#manifests, id, () => findManifest(this.store, id));
  }

  /** Format 1 did not hash what a user's stage imports. What the first later run finds is taken to be the same. */
  noteImports({ code, imports }: Definition): void {
    if (code && readIndex(this.store, importsKey(code)) === undefined)
      writeIndex(this.store, importsKey(code), imports ?? null);
  }

  #hasSameCode(then: Definition, now: Definition): boolean {
    if (then.code !== now.code) return false;
    if (!then.code) return true;
    const first = then.written ? (then.imports ?? null) : readIndex<string | null>(this.store, importsKey(then.code));
    return first === undefined || first === (now.imports ?? null);
  }

  #filesFound({ sources }: Manifest): string {
    const found = [...readList(this.store, sources)].filter(({ parameter }) => !parameter);
    return String(found.map((file) => file.sha256).sort());
  }

  /** The corrections that a manifest lacks, beside the stage as it is today. */
  #compare(stage: StageRun, then: StoredManifest): Promise<Corrections> {
    const key = `${then.id} ${stage.name} ${stage.manifest?.id}`;
    return memoised(this.#compared, key, async () => {
      const [old, now] = [then.definition, await stage.definitionIfKnown()];
      const isSame =
        now !== undefined &&
        (['use', 'keepsRejects', 'compression', 'trial'] as const).every((field) => old[field] === now[field]) &&
        this.#hasSameCode(old, now) &&
        haveSameSettings(old, now, stage) &&
        then.inputs.length === stage.edges.length;
      if (!isSame) return undefined;
      const missingCorrections = new Set(old.version < now.version ? [correctionOf(stage, old)] : []);
      if (!old.written && now.imports) missingCorrections.add(`the check of what "${stage.name}" imports`);
      for (const index of then.inputs.keys()) {
        const above = await this.#compareInput(stage, then, index);
        if (!above) return undefined;
        for (const correction of above) missingCorrections.add(correction);
      }
      return missingCorrections;
    });
  }

  async #compareInput(stage: StageRun, then: StoredManifest, index: number): Promise<Corrections> {
    const [input, edge] = [then.inputs[index], stage.edges[index]];
    if (input.parameter !== edge.parameter || input.folder !== edge.folder) return undefined;
    const need = stage.need(edge.name);
    // Format 1 did not always tell which of two stages with equal rows was the input.
    const named = then.definition.written ? undefined : this.#manifest(this.format1(input.name));
    const old = named?.digest === input.digest ? named : this.#manifest(input.manifest);
    const today = need.manifest;
    if (today?.digest === input.digest) return new Set(need.missingCorrections);
    if (!old) return undefined;
    // Once the user has remade a model or a download, the results that were made from the old one no longer stand.
    if (need.isForced && (then.cost === 'download' || old.cost === 'training')) return undefined;
    if (old.cost === 'training' && (today ?? (await this.finishedResult(need))?.manifest)?.digest !== input.digest)
      return undefined;
    if (old.isVolatile && today && this.#filesFound(old) !== this.#filesFound(today)) return undefined;
    return this.#compare(need, old);
  }

  /** Of the candidates that could be this stage's result, the one that lacks least. */
  async #best(stage: StageRun, candidates: readonly StoredManifest[]): Promise<EarlierResult | undefined> {
    const matches: EarlierResult[] = [];
    for (const manifest of candidates.filter(({ definition }) => definition.use === stage.node.spec.name)) {
      const missingCorrections = await this.#compare(stage, manifest);
      if (missingCorrections) matches.push({ manifest, missingCorrections: [...missingCorrections] });
    }
    const newness = ({ definition, inputs }: Manifest): number =>
      definition.version +
      sum(
        inputs.flatMap(({ manifest }) => this.#manifest(manifest) ?? []),
        newness,
      );
    matches.sort(
      (one, other) =>
        one.missingCorrections.length - other.missingCorrections.length ||
        newness(other.manifest) - newness(one.manifest),
    );
    for (const { manifest } of matches) await lookUpResult(this.store, manifest);
    return matches.find(({ manifest }) => hasWholeLists(this.store, manifest) && isIntact(this.store, manifest));
  }

  /** A result of this very stage that took training or a download, whichever release made it. */
  async finishedResult(stage: StageRun): Promise<EarlierResult | undefined> {
    if (stage.isForced) return undefined;
    this.#costly ??= costlyManifests(this.store).flatMap((id) => this.#manifest(id) ?? []);
    const found = await this.#best(stage, this.#costly);
    if (!found || found.manifest.isStored) return found;
    // Rows that were not stored can only be made again by today's code, so they serve no stage that has to run.
    if (stage.isStored) return undefined;
    for (const dependant of stage.dependants) if (!(await this.finishedResult(dependant))) return undefined;
    return found;
  }

  /** What an earlier release gave for a stage of this pipeline, if that lacks a correction. */
  async outdatedResult(stage: StageRun): Promise<EarlierResult | undefined> {
    const ids = [...this.history.records()].flatMap(({ stages, held = [] }) => [
      ...held,
      ...stages.flatMap(({ name, manifest }) => (name === stage.name ? manifest : [])),
    ]);
    const outdated: StoredManifest[] = [];
    for (const id of new Set([...ids, this.format1(stage.name)])) {
      const manifest = this.#manifest(id);
      if (manifest?.isStored && (await this.#compare(stage, manifest))?.size) outdated.push(manifest);
    }
    return this.#best(stage, outdated);
  }
}
