import { createHash } from 'node:crypto';
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  ListPartsCommand,
  type Part,
  UploadPartCommand,
} from '@aws-sdk/client-s3';
import { sum } from '../../algorithms/collections.js';
import type { Chunks } from '../byte-reader.js';
import { isMissing, type WriteOptions } from './location.js';
import { type S3Object, versionOf } from './s3-client.js';

/**
 * A multipart upload, which no reader sees until it is completed. AWS's lib-storage completes one at once, but an export
 * uploads each file in a task of its own, and completes them together.
 */

export const PART_BYTES = 2 ** 24;
const MOST_PARTS = 10_000;
/** Parts grow after each thousand, so that a stream of unknown size may have 900 GB. */
const PARTS_OF_ONE_SIZE = 1000;

/** It copies, since a source may reuse its buffer. Even an empty file has a part. */
async function* partsOf(content: Chunks | Iterable<Uint8Array>, size = 0): AsyncGenerator<Buffer> {
  const newPart = (number: number): Buffer =>
    Buffer.allocUnsafe(Math.max(PART_BYTES * Math.ceil(number / PARTS_OF_ONE_SIZE), Math.ceil(size / MOST_PARTS)));
  let number = 1;
  let part = newPart(number);
  let filled = 0;
  for await (let chunk of content) {
    while (chunk.length > 0) {
      if (filled === part.length) {
        yield part;
        part = newPart(++number);
        filled = 0;
      }
      const taken = chunk.subarray(0, part.length - filled);
      part.set(taken, filled);
      filled += taken.length;
      chunk = chunk.subarray(taken.length);
    }
  }
  yield part.subarray(0, filled);
}

export class Upload {
  #parts: Part[] = [];

  constructor(
    readonly object: S3Object,
    readonly id: string,
  ) {}

  /** Uploads all the parts. After a failure it aborts, so that they are not paid for. */
  static async of(
    object: S3Object,
    content: Chunks | Iterable<Uint8Array>,
    { size, signal }: WriteOptions,
  ): Promise<Upload> {
    const { bucket, address, request } = object;
    const { UploadId = '' } = await bucket.ask(address, signal, () =>
      bucket.client.send(new CreateMultipartUploadCommand(request), { abortSignal: signal }),
    );
    const upload = new Upload(object, UploadId);
    await upload.orAbort(async () => {
      for await (const Body of partsOf(content, size)) {
        const PartNumber = upload.#parts.length + 1;
        const { ETag } = await bucket.ask(address, signal, () =>
          bucket.client.send(new UploadPartCommand({ ...request, UploadId, PartNumber, Body }), {
            abortSignal: signal,
          }),
        );
        upload.#parts.push({ PartNumber, ETag });
      }
    });
    return upload;
  }

  /** Learns the parts of an upload that another process made. Gives their size, or nothing if the upload is gone. */
  async recall(): Promise<number | undefined> {
    const { bucket, address, request } = this.object;
    // Some servers list a part once for each time that it was sent.
    const parts = new Map<number | undefined, Part>();
    try {
      let PartNumberMarker: string | undefined;
      do {
        const command = { ...request, UploadId: this.id, PartNumberMarker };
        const page = await bucket.ask(address, undefined, () => bucket.client.send(new ListPartsCommand(command)));
        for (const part of page.Parts ?? []) parts.set(part.PartNumber, part);
        PartNumberMarker = page.IsTruncated ? page.NextPartNumberMarker : undefined;
      } while (PartNumberMarker);
    } catch (error) {
      if (!isMissing(error)) throw error;
    }
    this.#parts = [...parts.values()];
    return this.#parts.length > 0 ? sum(this.#parts, ({ Size = 0 }) => Size) : undefined;
  }

  /** The ETag that S3 will give the object: the MD5 of those of its parts, and their number. */
  get expectedVersion(): string {
    const hash = createHash('md5');
    for (const { ETag } of this.#parts) hash.update(versionOf(ETag), 'hex');
    return `${hash.digest('hex')}-${this.#parts.length}`;
  }

  /** Makes the object appear, and gives its version. */
  async complete(signal?: AbortSignal): Promise<string> {
    const { bucket, address, request } = this.object;
    const Parts = this.#parts.map(({ PartNumber, ETag }) => ({ PartNumber, ETag }));
    const command = { ...request, UploadId: this.id, MultipartUpload: { Parts } };
    try {
      const { ETag } = await bucket.ask(address, signal, () =>
        bucket.client.send(new CompleteMultipartUploadCommand(command), { abortSignal: signal }),
      );
      return versionOf(ETag);
    } catch (error) {
      // An earlier try may have succeeded, and only its answer been lost.
      if (isMissing(error) && (await bucket.stat(this.object, signal))?.version === this.expectedVersion)
        return this.expectedVersion;
      throw error;
    }
  }

  async abort(): Promise<void> {
    const { bucket, address, request } = this.object;
    const command = { ...request, UploadId: this.id };
    await bucket
      .ask(address, undefined, () => bucket.client.send(new AbortMultipartUploadCommand(command)))
      .catch((error) => {
        if (!isMissing(error)) throw error;
      });
  }

  /** The failure of `work` is the one to report, whether or not the abort succeeds. */
  async orAbort<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      await this.abort().catch(() => {});
      throw error;
    }
  }
}
