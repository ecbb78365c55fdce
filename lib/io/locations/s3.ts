import { Readable } from 'node:stream';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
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
import { Bucket } from './s3-client.js';

const PART_BYTES = 2 ** 24;
const MOST_PARTS = 10_000;
const PARTS_AT_ONCE = 2;
/** Objects are removed one by one, since not every server has the request that removes many. */
const REMOVALS_AT_ONCE = 64;
const RANGE_NOT_SATISFIABLE = 416;

function versionOf(etag: string | undefined): string {
  return etag?.replaceAll('"', '') ?? '';
}

/** Amazon S3 and the servers that speak its protocol. A key is written as it is, with no percent-encoding. */
export class S3 implements Location {
  readonly #buckets = new Map<string, Bucket>();

  constructor(private readonly patience: Patience) {}

  async *list(folder: string, { startingWith = '', signal }: ListOptions = {}): AsyncIterable<ListedEntry> {
    const root = below(folder, '');
    const { bucket, object } = this.#parse(root);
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
    const { bucket, object } = this.#parse(address);
    try {
      const head = await bucket.ask(address, signal, () =>
        bucket.client.send(new HeadObjectCommand(object), { abortSignal: signal }),
      );
      const { ContentLength: size = 0, ETag, LastModified } = head;
      return { address, size, version: versionOf(ETag), modifiedAt: LastModified?.getTime() };
    } catch (error) {
      if (isMissing(error)) return undefined;
      // The refusal of a GET does say why.
      if (error instanceof LocationError && error.trouble === 'refused') {
        for await (const _ of this.read(address, { signal, range: { start: 0, end: 1 } }));
      }
      throw error;
    }
  }

  async *read(address: string, { range, version, signal }: ReadOptions = {}): Chunks {
    const { bucket, object } = this.#parse(address);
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
    const { bucket, object } = this.#parse(address);
    if (!(content instanceof Uint8Array)) return this.#upload(address, content, options);
    if (content.length > PART_BYTES) return this.#upload(address, [content], { ...options, size: content.length });
    const { ETag } = await bucket.ask(address, options.signal, () =>
      bucket.client.send(new PutObjectCommand({ ...object, Body: content }), { abortSignal: options.signal }),
    );
    return versionOf(ETag);
  }

  async remove(addresses: readonly string[], { signal }: CallOptions = {}): Promise<void> {
    let hasFailed = false;
    await forEachInWaves(addresses, REMOVALS_AT_ONCE, async (address) => {
      if (hasFailed) return;
      const { bucket, object } = this.#parse(address);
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

  /** The object appears only when its last part has arrived. After a failure, the library aborts the upload. */
  async #upload(address: string, content: Chunks | Uint8Array[], { size = 0, signal }: WriteOptions): Promise<string> {
    const { Upload } = await import('@aws-sdk/lib-storage');
    const { bucket, object } = this.#parse(address);
    const send = (command: PutObjectCommand): Promise<unknown> => {
      // The request that aborts the upload must outlive the signal.
      const abortSignal = command.constructor.name.startsWith('Abort') ? undefined : signal;
      return bucket.ask(address, abortSignal, () => bucket.client.send(command, { abortSignal }));
    };
    const upload = new Upload({
      client: { config: bucket.client.config, send } as S3Client,
      params: { ...object, Body: Readable.from(content, { objectMode: false }) },
      partSize: Math.max(PART_BYTES, Math.ceil(size / MOST_PARTS)),
      queueSize: PARTS_AT_ONCE,
    });
    return versionOf((await upload.done()).ETag);
  }

  #parse(address: string): { bucket: Bucket; object: { Bucket: string; Key: string } } {
    const [, name, key = ''] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/is.exec(address) ?? [];
    if (!name) throw new LocationError('refused', address, 'expected s3://bucket/key, with no credentials in it');
    const bucket = memoised(this.#buckets, name, () => new Bucket(name, this.patience));
    return { bucket, object: { Bucket: name, Key: key } };
  }
}
