import { isRemote } from '../../lib/messages/paths.js';
import { RELEASE } from '../../lib/system/release.js';
import { withRelativePaths } from '../schedule/definition.js';
import type { Run } from '../schedule/run.js';
import type { StageRun } from '../schedule/stage-run.js';
import { readList } from '../store/documents.js';
import type { Definition, Manifest, Output } from '../store/manifest.js';
import { digestOf } from '../task/key.js';
import { LOCK_FORMAT, type LockedStage, type LockFile } from './file.js';

/** Describes a finished run as its lock file does. */

/** Of its shards and files. Its other facts are left out, since one may be a file's name as a message shows it. */
export function resultHashOf({ shards, files }: Output): string {
  return digestOf({ shards, files });
}

export function inputsOf({ edges }: StageRun): string[] {
  return edges.map(({ name, folder }) => (folder === undefined ? name : `${name}@${folder}`));
}

export function settingsOf(definition: Definition, stage: StageRun): LockedStage['settings'] {
  const { settings, compression } = withRelativePaths(definition, stage);
  return { ...(settings as LockedStage['settings']), 'shard-codec': compression };
}

function byName<Value>(values: Readonly<Record<string, Value>>): Record<string, Value> {
  return Object.fromEntries(Object.entries(values).sort(([first], [second]) => (first < second ? -1 : 1)));
}

function lockedStageOf(stage: StageRun, manifest: Manifest, hashed: ReadonlySet<string | undefined>): LockedStage {
  const { use, version, code, imports } = manifest.definition;
  const downloads = [...readList(stage.services.store, manifest.sources)].flatMap(({ name = '', size, sha256 }) =>
    sha256 && isRemote(name) && !hashed.has(sha256) ? { name, size, sha256 } : [],
  );
  return {
    ...{ use, version, code, imports, inputs: inputsOf(stage), settings: settingsOf(manifest.definition, stage) },
    ...{ downloads: downloads.length > 0 ? downloads : undefined, rows: manifest.totals.rows },
    result: resultHashOf(manifest),
  };
}

/** Stages that write outside the store are left out, since each user chooses where. */
export function lockOf({ stages, resolver }: Run): LockFile {
  const { files, names } = resolver.resolutions;
  const hashed = new Set(Object.values(files).flatMap((listed) => listed.map(({ sha256 }) => sha256)));
  const locked = [...stages.values()].flatMap((stage) =>
    stage.isPortable && stage.manifest ? [[stage.name, lockedStageOf(stage, stage.manifest, hashed)]] : [],
  );
  return {
    'affinage-lock': LOCK_FORMAT,
    release: RELEASE,
    files: byName(files) as LockFile['files'],
    names: byName(names),
    stages: Object.fromEntries(locked),
  };
}
