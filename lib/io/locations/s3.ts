import type { Readable } from 'node:stream';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListMultipartUploadsCommand,
  ListObjectsV2Command,
  PutObjectCommand,
} from '@aws-sdk/client-s3';
import { forEachInWaves, memoised } from '../../algorithms/collections.js';
import type { Chunks } from '../byte-reader.js';
import {
  below,
  type CallOptions,
  changed,
  type Entry,
  isMissing,
  type ListedEntry,
  type ListOptions,
  type Location,
  LocationError,
  type ReadOptions,
  type WriteOptions,
} from './location.js';
import { Busy, type Patience } from './retries.js';
import { Bucket, type S3Object, versionOf } from './s3-client.js';
import { PART_BYTES, Upload } from './s3-upload.js';

/** Objects are removed one by one, since not every server has the request that removes many. */
const REMOVALS_AT_ONCE = 64;
const RANGE_NOT_SATISFIABLE = 416;

/** Amazon S3 and the servers that speak its protocol. A key is written as it is, with no percent-encoding. */
export class S3 implements Location {
  readonly #buckets = new Map<string, Bucket>();

  constructor(private readonly patience: Patience) {}

  async *list(folder: string, { startingWith = '', signal }: ListOptions = {}): AsyncIterable<ListedEntry> {
    const root = below(folder, '');
    const { bucket, request: object } = this.#parse(root);
    let token: string | undefined;
    do {
      const request = { Bucket: bucket.name, Prefix: object.Key + startingWith, ContinuationToken: token };
      const page = await bucket.ask(root + startingWith, signal, () =>
        bucket.client.send(new ListObjectsV2Command(request), { abortSignal: signal }),
      );
      for (const { Key = '', Size: size = 0, ETag, LastModified } of page.Contents ?? []) {
        // Consoles and Hadoop write empty objects that stand for folders.
        if (size === 0 && /(\/|_\$folder\$)$/.test(Key)) continue;
        const name = Key.slice(object.Key.length);
        yield { name, address: root + name, size, version: versionOf(ETag), modifiedAt: LastModified?.getTime() };
      }
      token = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (token);
  }

  /** The answer to a HEAD has no body that says why, so a missing bucket looks like a missing file. */
  async stat(address: string, { signal }: CallOptions = {}): Promise<Entry | undefined> {
    const object = this.#parse(address);
    try {
      return await object.bucket.stat(object, signal);
    } catch (error) {
      // The refusal of a GET does say why.
      if (error instanceof LocationError && error.trouble === 'refused') {
        for await (const _ of this.read(address, { signal, range: { start: 0, end: 1 } }));
      }
      throw error;
    }
  }

  async *read(address: string, { range, version, signal }: ReadOptions = {}): Chunks {
    const { bucket, request: object } = this.#parse(address);
    let position = range?.start ?? 0;
    let end = range?.end ?? Infinity;
    for (let failures = 0; position < end; ) {
      const Range = range || position > 0 ? `bytes=${position}-${end === Infinity ? '' : end - 1}` : undefined;
      const request = { ...object, Range, IfMatch: version ? `"${version}"` : undefined };
      const answer = await bucket.ask(address, signal, () =>
        bucket.client.send(new GetObjectCommand(request), { abortSignal: signal }).catch((error) => {
          if (error.$metadata?.httpStatusCode !== RANGE_NOT_SATISFIABLE) throw error;
        }),
      );
      if (!answer) return;
      const body = answer.Body as Readable;
      const before = position;
      try {
        version ??= versionOf(answer.ETag);
        if (versionOf(answer.ETag) !== version) throw changed(address);
        if (position > 0 && !answer.ContentRange)
          throw new LocationError('refused', address, 'the server ignores ranges');
        end = Math.min(end, position + (answer.ContentLength ?? Infinity));
        for await (const chunk of body) {
          const wanted = chunk.subarray(0, Math.min(chunk.length, end - position));
          position += wanted.length;
          yield wanted;
        }
        if (end === Infinity) return;
        if (position < end) throw new Busy(`the answer ended at byte ${position}`);
      } catch (error) {
        failures = position > before ? 0 : failures + 1;
        await bucket.wait(address, error, failures, signal);
      } finally {
        body.destroy();
      }
    }
  }

  async write(address: string, content: Uint8Array | Chunks, options: WriteOptions = {}): Promise<string> {
    if (!(content instanceof Uint8Array) || content.length > PART_BYTES) {
      const upload = await this.startUpload(address, content instanceof Uint8Array ? [content] : content, options);
      return upload.orAbort(() => upload.complete(options.signal));
    }
    const { bucket, request: object } = this.#parse(address);
    const { ETag } = await bucket.ask(address, options.signal, () =>
      bucket.client.send(new PutObjectCommand({ ...object, Body: content }), { abortSignal: options.signal }),
    );
    return versionOf(ETag);
  }

  async remove(addresses: readonly string[], { signal }: CallOptions = {}): Promise<void> {
    let hasFailed = false;
    await forEachInWaves(addresses, REMOVALS_AT_ONCE, async (address) => {
      if (hasFailed) return;
      const { bucket, request: object } = this.#parse(address);
      try {
        await bucket.ask(address, signal, () =>
          bucket.client.send(new DeleteObjectCommand(object), { abortSignal: signal }),
        );
      } catch (error) {
        if (isMissing(error)) return;
        hasFailed = true;
        throw error;
      }
    });
  }

  startUpload(address: string, content: Chunks | Iterable<Uint8Array>, options: WriteOptions = {}): Promise<Upload> {
    return Upload.of(this.#parse(address), content, options);
  }

  uploadAt(address: string, id: string): Upload {
    return new Upload(this.#parse(address), id);
  }

  /** The uploads that are neither completed nor aborted, to addresses that begin so. */
  async openUploads(prefix: string): Promise<Upload[]> {
    const { bucket, request: object } = this.#parse(prefix);
    const uploads: Upload[] = [];
    let after: { KeyMarker?: string; UploadIdMarker?: string } | undefined = {};
    while (after) {
      const command: ListMultipartUploadsCommand = new ListMultipartUploadsCommand({
        Bucket: bucket.name,
        Prefix: object.Key,
        ...after,
      });
      const page = await bucket.ask(prefix, undefined, () => bucket.client.send(command));
      for (const { Key = '', UploadId = '' } of page.Uploads ?? []) {
        if (Key.startsWith(object.Key)) uploads.push(this.uploadAt(prefix + Key.slice(object.Key.length), UploadId));
      }
      after = page.IsTruncated ? { KeyMarker: page.NextKeyMarker, UploadIdMarker: page.NextUploadIdMarker } : undefined;
    }
    return uploads;
  }

  #parse(address: string): S3Object {
    const [, name, key = ''] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/is.exec(address) ?? [];
    if (!name) throw new LocationError('refused', address, 'expected s3://bucket/key, with no credentials in it');
    const bucket = memoised(this.#buckets, name, () => new Bucket(name, this.patience));
    return { address, bucket, request: { Bucket: name, Key: key } };
  }
}
