import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { project, type Row, same, skipped } from '../harness.js';

/** wget crawls a site on loopback, then crawls it again against its own index, which gives revisit records. */

const HTML = { 'content-type': 'text/html' };
const PAGE = `<html><p>${'Un café crème, à emporter. '.repeat(400)}</p></html>`;

function inChunks(response: ServerResponse, body: Buffer): void {
  for (let at = 0; at < body.length; at += 50) response.write(body.subarray(at, at + 50));
  response.end();
}

/** Each of these gives `PAGE`. */
const PAGES: Record<string, (response: ServerResponse) => void> = {
  '/plain': (response) => response.writeHead(200, { ...HTML, 'content-length': Buffer.byteLength(PAGE) }).end(PAGE),
  '/chunked': (response) => inChunks(response.writeHead(200, HTML), Buffer.from(PAGE)),
  '/gzip': (response) => inChunks(response.writeHead(200, { ...HTML, 'content-encoding': 'gzip' }), gzipSync(PAGE)),
  '/br': (response) => response.writeHead(200, { ...HTML, 'content-encoding': 'br' }).end(brotliCompressSync(PAGE)),
  '/latin-1': (response) =>
    response.writeHead(200, { 'content-type': 'text/html; charset=ISO-8859-1' }).end(PAGE, 'latin1'),
};
const INDEX = [...Object.keys(PAGES), '/moved', '/missing', '/picture']
  .map((path) => `<a href="${path}">a</a>`)
  .join('');
const SITE: typeof PAGES = {
  ...PAGES,
  '/': (response) => response.writeHead(200, HTML).end(INDEX),
  '/moved': (response) => response.writeHead(301, { location: '/missing' }).end(),
  '/picture': (response) => response.writeHead(200, { 'content-type': 'image/gif' }).end('GIF89a'),
};
/** wget ends with this status if any page was missing. */
const SERVER_ERROR = 8;

async function wget(...args: string[]): Promise<void> {
  const options = ['--no-config', '--no-proxy', '--quiet', '--execute', 'robots=off', '--delete-after'];
  await promisify(execFile)('wget', [...options, ...args], { cwd: project.folder }).catch((error) => {
    if (error.code !== SERVER_ERROR) throw error;
  });
}

export default async function* check(): AsyncIterable<Row> {
  const server = createServer(({ url = '' }, response) =>
    SITE[url] ? SITE[url](response) : response.writeHead(404).end(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const root = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  try {
    await wget('--recursive', '--warc-file=first', '--warc-cdx', `${root}/`);
    await wget('--warc-file=second', '--warc-dedup=first.cdx', '--no-warc-compression', `${root}/plain`);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    yield skipped('wget: a site on loopback', 'wget is not installed');
    return;
  } finally {
    server.close();
  }
  project.stages({ site: { use: 'warc', files: ['first.warc.gz', 'second.warc'], 'on-error': 'skip' } });
  const { dropped } = (await project.run()).site;
  const pages = (await project.cat('site')).map(({ url, html }) => [url, html]);
  const expected = [[`${root}/`, INDEX], ...Object.keys(PAGES).map((path) => [root + path, PAGE])];
  yield same('wget: the pages of a site on loopback', pages, expected);
  const reasons = { 'bad-status': 2, 'not-html': 1, redirect: 1, revisit: 1 };
  yield same('wget: its other responses, by reason', Object.entries(dropped).sort(), Object.entries(reasons));
}
