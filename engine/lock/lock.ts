import { isDeepStrictEqual } from 'node:util';
import { DataError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { formatCount, plural } from '../../lib/messages/units.js';
import { RELEASE } from '../../lib/system/release.js';
import { isCorpus } from '../../schemas/kinds.js';
import { listed, settingChange } from '../lineage/changes.js';
import type { StageRun } from '../schedule/stage-run.js';
import { readList } from '../store/documents.js';
import type { Manifest, SourceFile } from '../store/manifest.js';
import { inputsOf, resultHashOf, settingsOf } from './describe.js';
import { type LockedStage, type LockFile, readLock } from './file.js';

function pathParameters({ node: { params, paths } }: StageRun): string[] {
  return Object.entries(params as object).flatMap(([name, value]) => (paths.includes(value) ? name : []));
}

/** Holds a run to its lock file: each stage must be as it was locked, and must give what it gave. */
export class Lock {
  readonly file: LockFile;
  readonly #shown: string;
  /** The stages whose result may differ, since it comes from a model that was computed anew. */
  readonly #drifted = new Set<StageRun>();

  constructor(path: string) {
    this.file = readLock(path);
    this.#shown = shownPath(path);
  }

  #lockedStage({ name }: StageRun): LockedStage | undefined {
    return Object.hasOwn(this.file.stages, name) ? this.file.stages[name] : undefined;
  }

  /** The hash of what the stage must give. */
  resultOf(stage: StageRun): string | undefined {
    return this.#lockedStage(stage)?.result;
  }

  /** Before anything runs. */
  async checkDefinition(stage: StageRun): Promise<void> {
    if (!stage.isPortable) return;
    const locked = this.#lockedStage(stage);
    const changes = locked ? await this.#changesOf(stage, locked) : ['the lock does not have it'];
    if (changes.length === 0) return;
    const advice = 'Undo that, or run without --locked and lock again';
    throw new DataError(`it is not as in ${this.#shown}: ${changes.join('; ')}. ${advice}.`);
  }

  async #changesOf(stage: StageRun, locked: LockedStage): Promise<string[]> {
    const { spec, stage: code } = stage.node;
    if (spec.name !== locked.use) return [settingChange('use', locked.use, spec.name)];
    const inputs = inputsOf(stage);
    const changes = [
      ...(isDeepStrictEqual(inputs, locked.inputs) ? [] : [settingChange('what it reads', locked.inputs, inputs)]),
      ...(spec.code === locked.code ? [] : ['its file has changed']),
      ...(spec.imports === locked.imports ? [] : ['what it imports has changed']),
    ];
    const definition = await stage.definitionIfKnown();
    if (!definition) return changes;
    const [before, after] = [locked.settings, settingsOf(definition, stage)];
    // Another release may have more parameters, or fewer. The result then decides.
    const isComparable = (name: string): boolean => this.file.release === RELEASE || (name in before && name in after);
    const paths = pathParameters(stage);
    const sources = [...(await stage.params.sources())];
    for (const name of Object.keys({ ...before, ...after })) {
      if (isDeepStrictEqual(before[name], after[name]) || code.incidental?.includes(name) || !isComparable(name))
        continue;
      // A folder may lie elsewhere on this machine. The result then decides.
      if (paths.includes(name)) continue;
      const files = sources.filter(({ parameter }) => parameter === name);
      changes.push(
        files.length > 0 ? this.#fileChanges(name, files, locked) : settingChange(name, before[name], after[name]),
      );
    }
    return changes;
  }

  #fileChanges(parameter: string, files: readonly SourceFile[], { downloads = [] }: LockedStage): string {
    const known = new Set(
      [...Object.values(this.file.files).flat(), ...downloads].flatMap(({ sha256 }) => sha256 ?? []),
    );
    const others = files.filter(({ sha256 = '' }) => !known.has(sha256));
    const [change = 'they are not all of the locked files, in their order'] = listed(
      others,
      'is not a locked file',
      'are not locked files',
    );
    return `${parameter}: ${change}`;
  }

  accepts(stage: StageRun, manifest: Manifest): boolean {
    return !stage.isPortable || this.resultOf(stage) === resultHashOf(manifest);
  }

  /** Throws if the result is not the locked one. A model's last digits depend on the processor, so for one it gives a note. */
  checkResult(stage: StageRun, manifest: Manifest): string | undefined {
    const locked = this.#lockedStage(stage);
    if (!locked || this.accepts(stage, manifest)) return undefined;
    const { node, needs } = stage;
    if (!isCorpus(node.kind) && (node.stage.process || needs.some((need) => this.#drifted.has(need)))) {
      this.#drifted.add(stage);
      return `its result is not the one in ${this.#shown}, since a model was computed anew. A shared cache would give that very one`;
    }
    const rows = `${plural(manifest.totals.rows, 'row')} against ${formatCount(locked.rows)}`;
    const causes = this.#causesOf(stage, manifest, locked).join('; ');
    throw new DataError(`its result is not the one in ${this.#shown} (${rows}): ${causes}`);
  }

  #causesOf(stage: StageRun, { sources, definition }: Manifest, locked: LockedStage): string[] {
    const hashes = new Map(locked.downloads?.map(({ name, sha256 }) => [name, sha256]));
    const changed = [...readList(stage.services.store, sources)].filter(
      ({ name = '', sha256 }) => sha256 && hashes.has(name) && hashes.get(name) !== sha256,
    );
    const settings = settingsOf(definition, stage);
    const moved = pathParameters(stage).filter((name) => settings[name] !== locked.settings[name]);
    const causes = [
      ...moved.map((name) => settingChange(name, locked.settings[name], settings[name])),
      ...listed(changed, 'has changed', 'have changed'),
      ...(definition.version === locked.version
        ? []
        : [settingChange(`the version of ${locked.use}`, locked.version, definition.version)]),
      ...(this.file.release === RELEASE ? [] : [settingChange('affinage', this.file.release, RELEASE)]),
    ];
    if (causes.length > 0) return causes;
    const isOfModel = stage.node.stage.process || stage.needs.some((need) => this.#drifted.has(need));
    return [
      isOfModel
        ? 'it comes from a model, whose last digits depend on the processor'
        : 'its settings and input are the same, so it does not always give the same bytes, or the lock was edited',
    ];
  }
}
