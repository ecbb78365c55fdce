import { DataError } from '../../messages/errors.js';
import { publicUrl } from '../../messages/secrets.js';
import type { Chunks } from '../byte-reader.js';

/** An address is a path, or a URL with the scheme http, https, s3 or hf. A location is what serves the addresses of one kind. */

/** From `start` up to, but not including, `end`. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

export interface Entry {
  readonly address: string;
  readonly size: number;
  /** Changes whenever the content does: an ETag, a hash, or a local file's size and times. */
  readonly version: string;
  /** The content's hash, where the location gives it. */
  readonly sha256?: string;
  /** In milliseconds since 1970. The hub gives none. */
  readonly modifiedAt?: number;
}

export interface ListedEntry extends Entry {
  /** Its path below the folder that was listed. */
  readonly name: string;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
}

export interface ListOptions extends CallOptions {
  /** Only the names that begin so. */
  readonly startingWith?: string;
}

export interface ReadOptions extends CallOptions {
  /** One that passes the end of the file stops there. */
  readonly range?: ByteRange;
  /** The version that the file must have. Without it, the file must only stay the same while it is read. */
  readonly version?: string;
  /** The size that was listed with that version. With it, a small file on the hub is checked against git's hash. */
  readonly size?: number;
}

export interface WriteOptions extends CallOptions {
  /** The size of a stream, which sets the size of an upload's parts. */
  readonly size?: number;
}

export interface Location {
  /** Every file below a folder, at any depth and in no set order. A folder that does not exist has none. */
  list(folder: string, options?: ListOptions): AsyncIterable<ListedEntry>;
  /** Nothing if there is no such file. */
  stat(address: string, options?: CallOptions): Promise<Entry | undefined>;
  read(address: string, options?: ReadOptions): Chunks;
  /** A reader finds the file whole, or as it was before. Gives the new version. */
  write(address: string, content: Uint8Array | Chunks, options?: WriteOptions): Promise<string>;
  /** A file that is already gone is no error. */
  remove(addresses: readonly string[], options?: CallOptions): Promise<void>;
}

/**
 * `missing` is about a file alone. A bucket or repository that does not exist counts as `refused`, as wrong credentials
 * do, since no other request to it will succeed. `unreachable` means that the retries ran out.
 */
export type Trouble = 'missing' | 'changed' | 'refused' | 'unreachable';

export class LocationError extends DataError {
  constructor(
    readonly trouble: Trouble,
    address: string,
    cause: string,
  ) {
    super(`${publicUrl(address)}: ${cause}`);
  }
}

export function isMissing(error: unknown): boolean {
  return error instanceof LocationError && error.trouble === 'missing';
}

export function missing(address: string): LocationError {
  return new LocationError('missing', address, 'there is no such file');
}

export function changed(address: string): LocationError {
  return new LocationError('changed', address, 'the file changed while it was being read. Run again');
}

/** The address of a name below a folder. */
export function below(folder: string, name: string): string {
  return `${folder.replace(/\/+$/, '')}/${name}`;
}
