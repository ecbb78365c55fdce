import { randomBytes } from 'node:crypto';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { HASTY, locationOf, readWhole } from '../../lib/io/locations/index.js';
import { FAULTS, FaultyProxy } from '../support/faulty-proxy.js';
import { locationSuite, troubleOf } from '../support/location-suite.js';
import { client, contentsOf, ENDPOINT, freshBucket, namesIn, openUploads, put, READER } from '../support/s3.js';

const proxy = await FaultyProxy.start(ENDPOINT);
const THREE_PARTS = randomBytes(2 ** 25 + 5);
const settings = { ...process.env };

/** A client of its own, which has read these variables. */
async function clientWith(bucket: string, variables: Record<string, string> = { AWS_ENDPOINT_URL: proxy.url }) {
  Object.assign(process.env, variables);
  const location = await locationOf(bucket, { ...HASTY, tries: 4, silenceMs: 20_000 });
  await location.stat(`${bucket}/none`).catch(() => {});
  proxy.reset();
  return location;
}

test.after.each(() => {
  Object.assign(process.env, settings);
  proxy.reset();
});

locationSuite('S3', {
  serve: async (files) => {
    const folder = `${await freshBucket()}/data`;
    await put(folder, files);
    return folder;
  },
  replace: (folder, name, content) => put(folder, { [name]: content }),
  lists: true,
  writes: true,
});

test('folder markers are no files', async () => {
  const bucket = await freshBucket({ 'a/b': 'x', c_$folder$: '' });
  await client.send(new PutObjectCommand({ Bucket: bucket.slice(5), Key: 'd/', Body: '' }));
  assert.equal(await namesIn(bucket), ['a/b']);
});

test('throttling and dropped connections are retried, and a read resumes where it stopped', async () => {
  const bucket = await freshBucket();
  const s3 = await clientWith(bucket);
  proxy.misbehave(2);
  await s3.write(`${bucket}/large`, THREE_PARTS);
  proxy.reset();
  const faults = [
    { status: 503, code: 'SlowDown' },
    { cutAfter: 70_000 },
    { drops: 'request' as const },
    { cutAfter: 1 },
  ];
  proxy.treat = () => faults.shift();
  assert.ok(THREE_PARTS.equals(await readWhole(s3, `${bucket}/large`)));
  assert.is(proxy.requests.length, 5);
  assert.ok(proxy.downloaded < THREE_PARTS.length + 70_000);
});

test('every kind of request gives its right answer after every kind of fault', async () => {
  const bucket = await freshBucket();
  const s3 = await clientWith(bucket);
  const tried = new Set<string>();
  proxy.treat = ({ method, path }) => {
    if (tried.has(method + path)) return undefined;
    tried.add(method + path);
    return FAULTS[Number(/fault(\d)/.exec(path)?.[1])];
  };
  const content = randomBytes(300);
  const tryAll = async (folder: string) => {
    await troubleOf(readWhole(s3, `${folder}/none`), 'missing', `${folder}/none`);
    const version = await s3.write(`${folder}/small`, content);
    assert.is((await s3.stat(`${folder}/small`))?.version, version);
    const upload = s3.uploadAt(`${folder}/parts`, (await s3.startUpload(`${folder}/parts`, [content])).id);
    assert.is(await upload.recall(), content.length);
    assert.is(await upload.complete(), upload.expectedVersion);
    assert.is(await s3.uploadAt(`${folder}/gone`, upload.id).recall(), undefined);
    assert.ok(content.equals(await readWhole(s3, `${folder}/parts`)));
    await s3.remove([`${folder}/small`]);
    const names = [];
    for await (const { name } of s3.list(folder)) names.push(name);
    assert.equal(names, ['parts']);
    await s3.startUpload(`${folder}/aborted`, [content]);
    for (const open of await s3.openUploads(folder)) await open.abort();
  };
  await Promise.all(FAULTS.map((_, at) => tryAll(`${bucket}/fault${at}`)));
  assert.equal(await openUploads(bucket), []);
});

test('an upload succeeds although the answer to its last request is lost', async () => {
  const bucket = await freshBucket();
  const s3 = await clientWith(bucket);
  let completions = 0;
  proxy.treat = ({ method, path }) =>
    method === 'POST' && /uploadId/.test(path) && completions++ === 0 ? { drops: 'answer' } : undefined;
  assert.is(await s3.write(`${bucket}/large`, THREE_PARTS), (await s3.stat(`${bucket}/large`))?.version);
  assert.is(completions, 2);
});

test('an object that is replaced in the middle of a read is an error', async () => {
  const bucket = await freshBucket({ a: randomBytes(200_000) });
  const s3 = await clientWith(bucket);
  proxy.treat = async () => {
    if (proxy.requests.length === 1) return { cutAfter: 100_000 };
    await put(bucket, { a: randomBytes(200_000) });
    return undefined;
  };
  await troubleOf(readWhole(s3, `${bucket}/a`), 'changed', `${bucket}/a`);
});

test('an upload whose start, second part or end is refused is aborted, and leaves the old object', async () => {
  const bucket = await freshBucket({ large: 'old' });
  const s3 = await clientWith(bucket);
  for (const step of [/^POST .*uploads/, /partNumber=2/, /^POST .*uploadId/]) {
    proxy.treat = ({ method, path }) =>
      step.test(`${method} ${path}`) ? { status: 403, code: 'AccessDenied' } : undefined;
    await troubleOf(s3.write(`${bucket}/large`, THREE_PARTS), 'refused', `${bucket}/large`, 'access is denied');
    assert.equal(await contentsOf(bucket), { large: Buffer.from('old') });
    assert.equal(await openUploads(bucket), []);
  }
});

test('64 requests go at once', async () => {
  const bucket = await freshBucket({ a: 'x' });
  const s3 = await clientWith(bucket);
  let release = () => {};
  const allArrived = new Promise<undefined>((resolve) => {
    release = () => resolve(undefined);
  });
  proxy.treat = () => {
    if (proxy.requests.length === 64) release();
    return allArrived;
  };
  await Promise.all(Array.from({ length: 64 }, () => readWhole(s3, `${bucket}/a`)));
  assert.is(proxy.mostInFlight, 64);
});

test('a server of another maker gets the bucket in the path, not in its host name', async () => {
  const bucket = await freshBucket({ a: 'x' });
  const endpoint = proxy.url.replace('127.0.0.1', 'localhost');
  const s3 = await clientWith(bucket, { AWS_ENDPOINT_URL: endpoint, no_proxy: 'localhost' });
  assert.is(String(await readWhole(s3, `${bucket}/a`)), 'x');
  assert.is(`http://${proxy.requests[0].headers.host}`, endpoint);
});

test('a bucket in another region is followed there', async () => {
  const bucket = await freshBucket({ a: 'x' });
  const s3 = await clientWith(bucket);
  const moved = { status: 301, code: 'PermanentRedirect', headers: { 'x-amz-bucket-region': 'eu-west-3' } };
  proxy.treat = ({ headers }) => (headers.authorization?.includes('/eu-west-3/') ? undefined : moved);
  assert.is(String(await readWhole(s3, `${bucket}/a`)), 'x');
  proxy.treat = () => moved;
  await troubleOf(readWhole(s3, `${bucket}/a`), 'refused', 'Set AWS_REGION to eu-west-3');
});

test('each refusal has its message, with the address and no secret', async () => {
  const bucket = await freshBucket({ a: 'x' });
  const address = `${bucket}/a`;
  const closed = await FaultyProxy.start(ENDPOINT);
  closed.stop();
  const stat = async (variables: Record<string, string>) =>
    (await clientWith(bucket, { ...settings, ...variables } as Record<string, string>)).stat(address);
  const messages = [
    await troubleOf(namesIn('s3://no-such-bucket/a'), 'refused', 's3://no-such-bucket/a', 'there is no bucket'),
    await troubleOf(namesIn('s3://me:my-secret@bucket/a'), 'refused', 'no credentials in it'),
    await troubleOf(stat({ AWS_SECRET_ACCESS_KEY: 'my-secret' }), 'refused', address, 'credentials are wrong'),
    await troubleOf(stat({ AWS_ACCESS_KEY_ID: 'my-secret' }), 'refused', address, 'credentials are wrong'),
    await troubleOf(stat({ AWS_ENDPOINT_URL: closed.url }), 'unreachable', address, 'ECONNREFUSED'),
  ];
  const reader = await clientWith(bucket, { ...READER, AWS_ENDPOINT_URL: proxy.url });
  messages.push(await troubleOf(reader.write(address, Buffer.from('y')), 'refused', address, 'access is denied'));
  proxy.treat = () => ({ status: 400, code: 'ExpiredToken' });
  messages.push(await troubleOf(reader.stat(address), 'refused', address, 'credentials have expired'));
  proxy.treat = () => ({ status: 503, code: 'SlowDown' });
  messages.push(await troubleOf(readWhole(reader, address), 'unreachable', 'after 4 tries', '503 SlowDown'));
  assert.not.match(messages.join(), /-secret/);
});

test.run();
