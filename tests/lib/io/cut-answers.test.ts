import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { http } from '../../../lib/io/locations/http.js';
import { Hub } from '../../../lib/io/locations/hub.js';
import { PATIENT } from '../../../lib/io/locations/index.js';
import { HubServer } from '../../support/hub-server.js';
import { bytesOf, failureOf } from '../../support/reading.js';

// The three ways in which an answer says where its body ends. The last cannot tell a cut from an end.
const FRAMINGS = ['length', 'chunks', 'close'];
const COMMIT = 'c'.repeat(40);
const TEXT = 'brie de Meaux';

/** An answer as it crosses the wire. With `cutAfter`, only that much of its body comes. */
function answer(
  status: number,
  body: string,
  { headers = [] as string[], framing = 'length', cutAfter = Infinity } = {},
) {
  const sent = body.slice(0, cutAfter);
  const head = [`HTTP/1.1 ${status} X`, 'connection: close', ...headers];
  if (framing === 'length') head.push(`content-length: ${body.length}`);
  if (framing === 'chunks') head.push('transfer-encoding: chunked');
  const chunks = `${sent && `${sent.length.toString(16)}\r\n${sent}\r\n`}${cutAfter === Infinity ? '0\r\n\r\n' : ''}`;
  return `${head.join('\r\n')}\r\n\r\n${framing === 'chunks' ? chunks : sent}`;
}

/** The answers that are still to be given, by the name of the case in the request's path. */
const scripts = new Map<string, string[]>();
const server = createServer((socket) => {
  socket.on('error', () => {});
  socket.once('data', (request) => socket.end(scripts.get(/case-\d+/.exec(String(request))?.[0] ?? '')?.shift() ?? ''));
});
await once(server.listen(0, '127.0.0.1').unref(), 'listening');
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
Object.assign(process.env, new HubServer().env, { HF_ENDPOINT: url });

/** Asks about a new case, and checks that every answer of it was called for. */
async function given<Value>(answers: string[], ask: (name: string) => Promise<Value>) {
  const name = `case-${scripts.size}`;
  scripts.set(name, answers);
  const value = await ask(name);
  assert.equal(answers, []);
  return value;
}

const page = (path: string) => JSON.stringify([{ type: 'file', path, size: TEXT.length, oid: COMMIT }]);
const fromWeb = async (name: string) => String(await bytesOf(http(PATIENT).read(`${url}/${name}`)));
const sizeOnWeb = async (name: string) => (await http(PATIENT).stat(`${url}/${name}`))?.size;
const fromHub = async (name: string) =>
  String(await bytesOf(new Hub(PATIENT).read(`hf://datasets/dairy/${name}@${COMMIT}/a`, { size: TEXT.length })));
const commitOf = (name: string) => new Hub(PATIENT).commitOf(`hf://datasets/dairy/${name}`);

async function listed(name: string) {
  const names = [];
  for await (const entry of new Hub(PATIENT).list(`hf://datasets/dairy/${name}@${COMMIT}`)) names.push(entry.name);
  return names.join();
}

const forEachFraming = (check: (framing: string) => Promise<unknown>[]) => Promise.all(FRAMINGS.flatMap(check));

test('throttling, an outage and a redirect are got past although their bodies are cut', async () => {
  const questions: [(name: string) => Promise<unknown>, string, unknown][] = [
    [fromWeb, TEXT, TEXT],
    [sizeOnWeb, TEXT, TEXT.length],
    [fromHub, TEXT, TEXT],
    [commitOf, JSON.stringify({ sha: COMMIT }), COMMIT],
    [listed, page('a'), 'a'],
  ];
  await forEachFraming((framing) =>
    [429, 503, 302].flatMap((status) =>
      questions.map(async ([ask, body, expected]) => {
        const cut = answer(status, '{"error":"No."}', { framing, cutAfter: 5, headers: ['location: ?moved'] });
        assert.is(await given([cut, answer(200, body, { headers: ['etag: "1"'] })], ask), expected);
      }),
    ),
  );
});

test('a refusal whose body is cut is known by its headers', async () => {
  await forEachFraming((framing) =>
    [fromWeb, fromHub, commitOf, listed].map(async (ask) => {
      const cut = answer(404, '{"error":"No."}', { framing, cutAfter: 5, headers: ['x-error-code: RepoNotFound'] });
      assert.match((await failureOf(given([cut], ask))).message, ask === fromWeb ? '404' : 'the hub has no dataset');
    }),
  );
});

test('a page of a listing that is cut is asked for again, and no file is listed twice', async () => {
  await forEachFraming((framing) =>
    [0, 9].map(async (cutAfter) => {
      const first = answer(200, page('a'), { headers: [`link: <${url}/case-${scripts.size}>; rel="next"`] });
      const answers = [first, answer(200, page('b'), { framing, cutAfter }), answer(200, page('b'))];
      assert.is(await given(answers, listed), 'a,b');
    }),
  );
});

test('a file of the hub that is cut is resumed, and one that is cut after its last byte is whole', async () => {
  const rest = answer(206, TEXT.slice(4), { headers: ['content-range: bytes 4-12/13'] });
  await forEachFraming((framing) => [
    given([answer(200, TEXT, { framing, cutAfter: 4 }), rest], fromHub).then((text) => assert.is(text, TEXT)),
  ]);
  const unended = answer(200, TEXT, { framing: 'chunks', cutAfter: TEXT.length });
  assert.is(await given([unended, answer(416, '', { headers: ['content-range: bytes */13'] })], fromWeb), TEXT);
});

test.run();
