import { z } from 'zod';
import { schemas } from '../../../schemas/kinds.js';
import { digestOf } from '../../task/key.js';
import type { Manifest } from '../manifest.js';
import type { TaskRecord } from '../record.js';

/**
 * Anyone who can write to a shared cache can put anything there. Hashes and names in its records become paths, so each
 * record must have exactly the form that affinage writes before any of it is used.
 */

const hash = z.string().regex(/^[\da-f]{64}$/);
const amount = z.int().min(0);
const innerPath = z
  .string()
  .refine((path) => !/[\\\0]/.test(path) && path.split('/').every((step) => !['', '.', '..'].includes(step)));
const counts = z.record(z.string(), z.number());
const storedFile = z.strictObject({ sha256: hash, size: amount });
const files = z.record(innerPath, storedFile);

const shard = storedFile.extend({
  format: z.literal('parquet'),
  rows: amount,
  bytes: amount,
  folder: innerPath.optional(),
});

const sentPiece = shard.extend({
  format: z.literal('arrow'),
  channel: z.string(),
  within: z.strictObject({ sha256: hash, offset: amount }).optional(),
});

const tallies = { dropped: counts, counts: z.record(z.string(), counts), warnings: z.array(z.string()) };

const record = z.object({
  shards: z.array(shard),
  sent: z.array(sentPiece),
  rejects: z.array(shard),
  files,
  ...tallies,
  seconds: z.number(),
  download: storedFile.optional(),
  run: z.string().optional(),
  release: z.string().optional(),
});

const manifest = z.object({
  kind: z.enum(Object.keys(schemas)),
  shards: z.array(hash),
  rejects: z.array(hash),
  tasks: z.array(hash),
  sources: z.array(hash),
  files,
  meta: z.record(z.string(), z.unknown()),
  digest: hash,
  parts: z.record(z.string(), innerPath).optional(),
  totals: z.object({ tasks: amount, rowsIn: amount, rows: amount, size: amount, seconds: z.number(), ...tallies }),
  releases: z.array(z.string()),
  isStored: z.boolean(),
});

const shardEntries = z.array(z.tuple([hash, amount, amount, amount, innerPath.optional()]));
const sourceFile = z.object({ parameter: z.string(), name: z.string(), sha256: hash, size: amount }).partial();

/** The lists of a manifest, each with the form of one of its pieces. */
export const LIST_FORMS = {
  shards: shardEntries,
  rejects: shardEntries,
  tasks: z.array(hash),
  sources: z.array(sourceFile),
} as const;

export type ListName = keyof typeof LIST_FORMS;

export function isRecord(value: unknown): value is TaskRecord {
  return record.safeParse(value).success;
}

export function isManifest(value: unknown): value is Manifest {
  if (!manifest.safeParse(value).success) return false;
  const { kind, shards, files, meta, digest } = value as Manifest;
  return digest === digestOf({ kind, shards, files, meta });
}
