import type { Kind } from '../../schemas/kinds.js';

/** The plain values that flows and tasks pass to one another. A key sees their content, never their place. */

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

/** A file on this machine: a user's, or one in the store. */
export interface FileRef {
  readonly path: string;
  /** What a message calls it: the user's own path or URL, or its name in a stage's folder. */
  readonly name: string;
  readonly size: number;
  readonly sha256: string;
  /** A user's file's size, times and inode when it was hashed. A task fails if they have changed by its end. */
  readonly stamp?: string;
  /** Set if the workers of a run hold what they load of it once between them. */
  readonly isShared?: boolean;
}

/** Stored rows: a Parquet file of a stage's output, or Arrow batches on their way to a later phase. */
export interface Shard {
  readonly format: 'parquet' | 'arrow';
  readonly sha256: string;
  readonly size: number;
  readonly rows: number;
  /** The rows' size in memory. For a stage's output, only the columns that its kind of rows must have are counted. */
  readonly bytes: number;
  /** Its sub-folder in the stage's folder, such as `train`. */
  readonly folder?: string;
  /** Set when the rows are `size` bytes inside a larger stored file. */
  readonly within?: { readonly sha256: string; readonly offset: number };
}

/** A file that a source phase streams, so it may be far larger than memory, or remote. */
export interface Source {
  /** A path, or a remote address without its credentials. */
  readonly location: string;
  /** The SHA-256 of the content if that is known, else of `listedVersion`, else of `location`. */
  readonly identity: string;
  /** The SHA-256 that a download must have. */
  readonly expectedSha256?: string;
  /** What to request, if that takes credentials. It must reach no key, file or message. */
  readonly secret?: { readonly url: string; readonly headers?: Record<string, string> };
  /** What the server last said of an unpinned URL's content. It enters the key. */
  readonly version?: string;
  /** The version that a bucket or the hub listed. A task fails if it finds another. */
  readonly listedVersion?: string;
  /** Unknown for a URL. */
  readonly size?: number;
  /** A local file's size, times and inode when it was hashed. A task fails if they have changed by its end. */
  readonly stamp?: string;
  /** Which part of the file a task reads, or how, in the stage's own terms. It enters the key. */
  readonly part?: Json;
}

/** What a stage hands to the stages below it. */
export interface Result {
  readonly shards: readonly Shard[];
  /** The other files of its folder, by relative name. */
  readonly files: Readonly<Record<string, FileRef>>;
  /** Small facts that later stages need, such as the mask settings. */
  readonly meta: Readonly<Record<string, Json>>;
}

/** The result of the stages named by `from`. */
export interface Input extends Result {
  readonly kind: Kind;
}
