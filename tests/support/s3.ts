import { randomUUID } from 'node:crypto';
import { CreateBucketCommand, ListMultipartUploadsCommand, S3Client } from '@aws-sdk/client-s3';
import { below, locationOf, readWhole } from '../../lib/io/locations/index.js';

// These helpers reach the server that with-s3.sh starts, and no other.
export const ENDPOINT = process.env.AWS_ENDPOINT_URL ?? '';
if (process.env.AWS_ACCESS_KEY_ID !== 'affinage-test-key' || !ENDPOINT.startsWith('http://127.0.0.1:')) {
  throw new Error('Run this through tests/support/with-s3.sh, as "make test-s3" does.');
}

/** Keys that may list and read, and not write. */
export const READER = { AWS_ACCESS_KEY_ID: 'affinage-reader-key', AWS_SECRET_ACCESS_KEY: 'affinage-reader-secret' };

export const s3 = await locationOf('s3://');
export const client = new S3Client({ endpoint: ENDPOINT, forcePathStyle: true });

/** Makes a bucket that holds these files, and gives its address. */
export async function freshBucket(files: Record<string, string | Uint8Array> = {}, name = `test-${randomUUID()}`) {
  await client.send(new CreateBucketCommand({ Bucket: name }));
  await put(`s3://${name}`, files);
  return `s3://${name}`;
}

export async function put(folder: string, files: Record<string, string | Uint8Array>) {
  const entries = Object.entries(files);
  for (let start = 0; start < entries.length; start += 64) {
    const lot = entries.slice(start, start + 64);
    await Promise.all(lot.map(([name, content]) => s3.write(below(folder, name), Buffer.from(content))));
  }
}

export async function namesIn(folder: string) {
  const names = [];
  for await (const { name } of s3.list(folder)) names.push(name);
  return names.sort();
}

export async function contentsOf(folder: string) {
  const contents: Record<string, Buffer> = {};
  for (const name of await namesIn(folder)) contents[name] = await readWhole(s3, below(folder, name));
  return contents;
}

/** The keys of the multipart uploads that were neither completed nor aborted. */
export async function openUploads(bucket: string) {
  const { Uploads = [] } = await client.send(new ListMultipartUploadsCommand({ Bucket: bucket.slice('s3://'.length) }));
  return Uploads.map(({ Key }) => Key);
}
