import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { remoteVersion } from '../../../lib/io/remote-version.js';
import { DataError } from '../../../lib/messages/errors.js';
import { failureOf } from '../../support/reading.js';

process.env.no_proxy = '127.0.0.1';

const DATE = 'Mon, 02 Mar 2026 10:00:00 GMT';
let served = { body: '', headers: {}, takesRanges: true, status: 200 };
let requests = 0;
const server = createServer((request, response) => {
  requests++;
  const { body, headers, takesRanges, status } = served;
  if (status !== 200 || !takesRanges || !request.headers.range)
    return response.writeHead(status, { ...headers, 'content-length': body.length }).end(body);
  if (body === '') return response.writeHead(416).end();
  return response.writeHead(206, { ...headers, 'content-range': `bytes 0-0/${body.length}` }).end(body[0]);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = `http://ana:s3cret@127.0.0.1:${(server.address() as AddressInfo).port}/file`;

function ask(body: string, headers = {}, takesRanges = true, status = 200) {
  served = { body, headers, takesRanges, status };
  requests = 0;
  return remoteVersion(url);
}

test.after(() => {
  server.close().closeAllConnections();
});

test('an ETag tells, or else the date with the size, in one request', async () => {
  const tagged = await ask('one', { etag: '"1"', 'last-modified': DATE });
  assert.equal([tagged.modifiedAt, requests], [Date.parse(DATE), 1]);
  assert.is.not((await ask('one', { etag: '"2"' })).version, tagged.version);
  const dated = await ask('one', { 'last-modified': DATE });
  assert.equal(await ask('one', { 'last-modified': DATE }, false), dated);
  assert.is.not((await ask('three', { 'last-modified': DATE })).version, dated.version);
});

test('with neither, the content tells, also that of an empty file', async () => {
  const { version } = await ask('one');
  assert.is((await ask('one', {}, false)).version, version);
  for (const body of ['ono', '']) assert.is.not((await ask(body)).version, version);
});

test('a failing server is asked once, and the message holds no password', async () => {
  const error = await failureOf(ask('', {}, true, 503));
  assert.instance(error, DataError);
  assert.match(error.message, /^http:\/\/127\.0\.0\.1:\d+\/file: the server answered 503/);
  assert.is(requests, 1);
});

test.run();
