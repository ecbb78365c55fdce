import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { readBytes } from '../../../lib/io/bytes.js';
import { download } from '../../../lib/io/http.js';
import { DataError } from '../../../lib/messages/errors.js';
import { RELEASE } from '../../../lib/system/release.js';
import { CrawlServer, type Fault } from '../../support/crawl-server.js';
import { bytesOf, failureOf } from '../../support/reading.js';

const FILE = Buffer.from(Array.from({ length: 3000 }, (_, index) => index).join());
const servers: CrawlServer[] = [];

async function serve(...faults: Fault[]) {
  const server = await CrawlServer.start();
  servers.push(server);
  server.files.set('file', FILE);
  server.faults.set('file', faults);
  return { server, url: `${server.url}/file` };
}

test.after(() => {
  for (const server of servers) server.stop();
});

test('a download outlasts throttling and dropped connections, and resumes where it was', async () => {
  const { server, url } = await serve({ status: 503 }, { cutAfter: 1000 }, { hangsUp: true }, { cutAfter: 500 });
  assert.ok(FILE.equals(await bytesOf(readBytes(url, { sha256: sha256(FILE).toUpperCase() }))));
  const ranges = server.requests.map(({ headers }) => headers.range);
  assert.equal(ranges, [undefined, undefined, 'bytes=1000-', 'bytes=1000-', 'bytes=1500-']);
});

test('a server that ignores ranges repeats no byte', async () => {
  const { url } = await serve({ cutAfter: 1000 }, { ignoresRange: true, cutAfter: 400 }, { ignoresRange: true });
  assert.ok(FILE.equals(await bytesOf(download(url))));
});

test('no request comes while Retry-After runs, and the wait can be aborted', async () => {
  const { server, url } = await serve({ status: 429, headers: { 'retry-after': '600' } });
  const error = await failureOf(bytesOf(download(url, { signal: AbortSignal.timeout(700) })));
  assert.not.instance(error, DataError);
  assert.ok(server.requests.length <= 1);
});

test('a Retry-After of hours, in seconds or as a date, is reported and not waited for', async () => {
  for (const value of ['7200', new Date(Date.now() + 7_200_000).toUTCString()]) {
    const { url } = await serve({ status: 503, headers: { 'retry-after': value } });
    assert.match((await failureOf(bytesOf(download(url)))).message, /503 Service Unavailable.*wait 120 minutes/);
  }
});

test("RateLimit's wait is kept to once its quota is spent", async () => {
  const { url } = await serve({ status: 429, headers: { ratelimit: '"api";r=7;t=9000, "resolvers";r=0;t=1800' } });
  assert.match((await failureOf(bytesOf(download(url)))).message, /429.*wait 30 minutes/);
});

test('the User-Agent has the version, and any contact', async () => {
  const { server, url } = await serve();
  for (const contact of ['', 'zoé@example.org\n']) {
    process.env.AFFINAGE_CONTACT = contact;
    await bytesOf(download(url));
  }
  const agents = server.requests.map(({ headers }) => headers['user-agent']);
  assert.equal(agents, [`affinage/${RELEASE}`, `affinage/${RELEASE} (zo%C3%A9@example.org)`]);
});

test('a 403 from Common Crawl or Wikimedia is explained, and not asked again', async () => {
  const { server } = await serve();
  const cases = { 'crawl-data/a.gz': 'downloads: 4', 'other/mediawiki_content_current/a.bz2': 'AFFINAGE_CONTACT' };
  for (const [path, advice] of Object.entries(cases)) {
    server.faults.set(path, [{ status: 403 }]);
    assert.match((await failureOf(bytesOf(download(`${server.url}/${path}`)))).message, advice);
  }
  assert.is(server.requests.length, 2);
});

test('a missing file is asked for once', async () => {
  const { server } = await serve();
  const error = await failureOf(bytesOf(download(`${server.url}/other`)));
  assert.instance(error, DataError);
  assert.match(error.message, /\/other: the server answered 404/);
  assert.is(server.requests.length, 1);
});

test('a server that never answers is given up', async () => {
  const { url } = await serve(...Array(10).fill({ hangsUp: true }));
  assert.match((await failureOf(bytesOf(download(url)))).message, /gave up at byte 0 after 4 tries/);
});

test('two versions of a file are never spliced', async () => {
  const replace = () => server.files.set('file', Buffer.from(FILE).reverse());
  const { server, url } = await serve({ cutAfter: 1000 }, { before: replace });
  assert.match((await failureOf(bytesOf(download(url)))).message, /changed on the server/);
});

test('a wrong hash fails, with both hashes', async () => {
  const { url } = await serve();
  const { message } = await failureOf(bytesOf(readBytes(url, { sha256: sha256('other') })));
  assert.match(message, `${sha256(FILE)}, not the expected ${sha256('other')}`);
});

test('credentials follow a redirect within their origin only, and ranges follow everywhere', async () => {
  const { server: mirror, url: mirrorUrl } = await serve({ cutAfter: 100 });
  const toMirror = { status: 302, headers: { location: mirrorUrl } };
  const toMoved = { status: 307, headers: { location: '/moved' } };
  const { server, url } = await serve(toMoved, toMoved);
  server.faults.set('moved', [toMirror, toMirror]);
  assert.ok(FILE.equals(await bytesOf(download(url, { headers: { authorization: 'Bearer made-up' } }))));
  assert.equal(
    server.requests.map(({ headers }) => headers.authorization),
    Array(4).fill('Bearer made-up'),
  );
  assert.equal(
    mirror.requests.map(({ headers }) => [headers.authorization, headers.range]),
    [
      [undefined, undefined],
      [undefined, 'bytes=100-'],
    ],
  );
});

test('a loop of redirects ends', async () => {
  const { url } = await serve(...Array(20).fill({ status: 302, headers: { location: '/file' } }));
  assert.match((await failureOf(bytesOf(download(url)))).message, /more than 10 redirects/);
});

test.run();
