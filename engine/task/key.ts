import { sha256 } from '../../lib/algorithms/hashing.js';
import { withoutSecrets } from '../../lib/messages/secrets.js';
import type { Work } from './spec.js';
import type { FileRef, Json, Shard, Source } from './values.js';

function isFileOrShard(value: object): value is FileRef | Shard {
  return 'sha256' in value && ('path' in value || ('format' in value && 'rows' in value));
}

function isSource(value: object): value is Source {
  return 'identity' in value && 'location' in value;
}

/** A value as keys see it: names sorted by code unit, files and sources replaced by their hashes, URLs without their secrets. */
export function canonical(value: unknown): Json {
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  if (typeof value === 'string') return withoutSecrets(value);
  if (value === null || typeof value !== 'object') return (value ?? null) as Json;
  if (Array.isArray(value)) return value.map(canonical);
  if (isFileOrShard(value)) return [(value as Shard).folder, `sha256:${value.sha256}`].filter(Boolean).join('/');
  if (isSource(value)) {
    const content = `sha256:${value.identity}${value.version ? `@${value.version}` : ''}`;
    return value.part === undefined ? content : [content, canonical(value.part)];
  }
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  entries.sort(([first], [second]) => (first < second ? -1 : 1));
  return Object.fromEntries(entries.map(([name, item]) => [name, canonical(item)]));
}

export function digestOf(value: unknown): string {
  return sha256(JSON.stringify(canonical(value)));
}

/** The readable record behind a key. It holds no path, clock, worker count or stage label. */
export function describe({ stage, phase, params, keyParams, input }: Work): Json {
  const { name, version, code, imports, order, keepsRejects, compression } = stage;
  return canonical({
    stage: name,
    version,
    code,
    imports,
    order,
    keepsRejects,
    compression,
    phase,
    params: keyParams ?? params,
    input,
  });
}

export function keyOf(work: Work): string {
  return sha256(JSON.stringify(describe(work)));
}

/**
 * Names a task's work folder. Where a call gives `checkpointParams`, the stage's version is left out, so that
 * checkpoints survive an upgrade.
 */
export function checkpointKeyOf(work: Work): string {
  if (work.checkpointParams === undefined) return keyOf(work);
  const stage = { ...work.stage, version: 0, keepsRejects: false, compression: 'snappy' } as const;
  return keyOf({ ...work, stage, keyParams: work.checkpointParams });
}

/** Every file and shard inside a value. */
export function* filesIn(value: unknown): Generator<FileRef | Shard> {
  if (value === null || typeof value !== 'object') return;
  if (isFileOrShard(value)) yield value;
  else for (const item of Object.values(value)) yield* filesIn(item);
}
