import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readPages } from '../../../lib/formats/warc/pages.js';
import { Damage } from '../../../lib/io/damage.js';
import { failureOf, inChunks, readAll } from '../../support/reading.js';
import { chunked, response, warcRecord } from '../../support/warc.js';
import { wetFile } from '../../support/wet.js';

function read(records: Uint8Array[], chunkSize?: number) {
  return readAll(async function* (tally) {
    for await (const page of readPages(inChunks(Buffer.concat(records), chunkSize), tally))
      yield { ...page, text: page.html };
  });
}

/** A zstd frame with the bytes in one raw block, or with blocks that each repeat one byte 128 KiB times. */
function zstdFrame(content: Uint8Array, repeats = 0) {
  const block = (size: number, type: number, isLast: boolean, bytes: Uint8Array) => {
    const header = Buffer.alloc(3);
    header.writeUIntLE((size << 3) | (type << 1) | Number(isLast), 0, 3);
    return Buffer.concat([header, bytes]);
  };
  const runs = Array(repeats).fill(block(2 ** 17, 1, false, Buffer.from(' ')));
  return Buffer.concat([Buffer.from('28b52ffd0038', 'hex'), ...runs, block(content.length, 0, true, content)]);
}

const PAGE = '<html><p>Un café, s’il vous plaît.</p></html>';
const CHUNKED = { 'Transfer-Encoding': 'chunked' };
const GZIP = { 'Content-Encoding': 'gzip' };
const CODINGS: [string | undefined, (bytes: Buffer) => Buffer][] = [
  [undefined, (bytes) => bytes],
  ['gzip', gzipSync],
  ['X-GZIP', gzipSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['br', brotliCompressSync],
  ['zstd', zstdFrame],
  ['gzip, br', (bytes) => brotliCompressSync(gzipSync(bytes))],
];
const latin1 = (text: string) => Buffer.from(text, 'latin1');
const GBK = latin1('\xd6\xd0\xce\xc4\xcd\xf8\xd2\xb3');

test('any page comes back, whatever its coding, whether or not the crawler undid it, however the bytes arrive', async () => {
  const piece = fc.constantFrom('é', '😀', 'a', '\r\n\r\n', '0\r\n\r\n', '\nWARC/1.0\r\n', 'HTTP/1.1 200 OK\r\n');
  const page = fc.record({
    html: fc.string({ unit: piece }).map((text) => `<html>${text}`),
    coding: fc.constantFrom(...CODINGS),
    chunkSize: fc.nat(40),
    isUnchunked: fc.boolean(),
    isUnpacked: fc.boolean(),
  });
  const pages = fc.array(page, { minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(pages, fc.integer({ min: 1, max: 400 }), async (pages, size) => {
    const records = pages.map(({ html, coding: [name, pack], chunkSize, isUnchunked, isUnpacked }) => {
      const packed = isUnpacked ? Buffer.from(html) : pack(Buffer.from(html));
      const body = chunkSize > 0 && !isUnchunked ? chunked(packed, chunkSize) : packed;
      return response(body, { 'content-encoding': name, ...(chunkSize > 0 ? CHUNKED : {}) });
    });
    const { texts, skipped, counted } = await read(records, size);
    assert.equal([texts, skipped, counted], [pages.map(({ html }) => html), [], []]);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a response with any bytes changed or cut off gives one page or one reason', async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
  const property = fc.asyncProperty(
    fc.constantFrom(...CODINGS),
    edits,
    fc.nat(60),
    async ([name, pack], edits, cut) => {
      const head = `HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\nContent-Encoding: ${name}\r\n\r\n`;
      const block = Buffer.concat([Buffer.from(head), chunked(pack(Buffer.from(PAGE)))]);
      for (const [at, byte] of edits) block[at % block.length] = byte;
      const { texts, counted } = await read([warcRecord('response', block.subarray(0, block.length - cut))]);
      assert.is(texts.length + counted.filter((name) => name !== 'truncated' && name !== 'bad-bytes').length, 1);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a file that is cut anywhere gives its whole pages, and reports the cut', async () => {
  const record = response(PAGE);
  const file = Buffer.concat([record, record]);
  for (let length = record.length + 1; length < file.length - 4; length += 3) {
    const { texts, skipped } = await read([file.subarray(0, length)]);
    assert.equal(texts, [PAGE]);
    assert.match(skipped.join(), /^record 2, at byte \d+ of the text: the file is truncated/);
  }
});

test('what is no page is counted under its reason', async () => {
  const cases: [string, Buffer][] = [
    ['warcinfo', warcRecord('warcinfo', 'software: x')],
    ['request', warcRecord('request', 'GET / HTTP/1.1\r\n\r\n')],
    ['redirect', response(PAGE, {}, {}, 301)],
    ['revisit', warcRecord('revisit', '')],
    ['revisit', response('', {}, {}, 304)],
    ['bad-status', response(PAGE, {}, {}, 404)],
    ['bad-status', response(PAGE, {}, {}, 206)],
    ['not-html', response('{}', { 'Content-Type': 'application/json' })],
    ['not-html', response(PAGE, {}, { 'WARC-Identified-Payload-Type': 'application/pdf' })],
    ['not-html', response('User-agent: *', { 'Content-Type': undefined })],
    ['not-html', warcRecord('response', '20240518\nexample.org. 60 IN A 192.0.2.1', { 'Content-Type': 'text/dns' })],
    ['resource', warcRecord('resource', 'a log', { 'Content-Type': 'text/plain' })],
    ['conversion', warcRecord('conversion', 'text', { 'Content-Type': 'text/plain' })],
    ['binary', response(latin1('\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01'))],
    ['binary', response('%PDF-1.4\n1 0 obj')],
    ['empty', response('', GZIP)],
    ['bad-response', warcRecord('response', PAGE)],
    ['bad-body', response(gzipSync(PAGE).fill(0xff, 12, 20), GZIP)],
    ['bad-body', response(Buffer.concat([gzipSync(PAGE).subarray(0, -8), latin1('no checksum')]), GZIP)],
    ['bad-body', response(gzipSync(PAGE).subarray(0, 10), GZIP)],
    ['bad-body', response('5\r\n<html>more than was said\r\n0\r\n\r\n', CHUNKED)],
  ];
  const { texts, counted } = await read(cases.map(([, record]) => record));
  assert.equal([texts, counted], [[], cases.map(([reason]) => reason)]);
});

test('the habits of other crawlers and servers give the same page', async () => {
  const records = [
    response(PAGE, { 'Content-Type': 'Application/XHTML+XML;Charset="UTF-8"' }),
    response(PAGE, { 'Content-Type': undefined }),
    response(PAGE, { 'Content-Type': 'text/plain' }, { 'WARC-Identified-Payload-Type': 'text/html' }),
    response(PAGE, { 'X-Crawler-Content-Encoding': 'gzip', 'X-Crawler-Content-Length': '9999' }),
    response(`\ufeff${PAGE}`, { 'Content-Encoding': 'none', 'Content-Type': 'text/html; charset=unheard-of' }),
    response(`${Buffer.byteLength(PAGE).toString(16)};a=b\n${PAGE}\n0\nExpires: 0\n\n`, CHUNKED),
    warcRecord('resource', PAGE, { 'Content-Type': 'text/html' }),
    warcRecord('response', `HTTP/1.1 103 Early Hints\r\n\r\nHTTP/2 200\ncontent-type:\n text/html\n\n${PAGE}`),
  ];
  const { texts, counted } = await read(records);
  assert.equal([texts, counted], [records.map(() => PAGE), []]);
});

test('a body that was stored unpacked is read whatever it starts with', async () => {
  const html = `Warning: no such file\n${PAGE}`;
  const { texts } = await read(CODINGS.map(([name]) => response(html, { 'Content-Encoding': name, ...CHUNKED })));
  assert.equal(texts, Array(CODINGS.length).fill(html));
});

test('a page that is cut short is kept as far as it goes, and counted', async () => {
  const cutInLetter = Buffer.from(PAGE).subarray(0, PAGE.indexOf('é') + 1);
  const { texts, counted } = await read([
    response(cutInLetter, {}, { 'WARC-Truncated': 'length' }),
    response(cutInLetter, { 'Content-Length': '500' }),
    response(chunked(cutInLetter).subarray(0, -7), CHUNKED),
    response(gzipSync(cutInLetter).subarray(0, -8), GZIP, { 'WARC-Truncated': 'time' }),
  ]);
  assert.equal([texts, counted], [Array(4).fill('<html><p>Un caf'), Array(4).fill('truncated')]);
});

test('bytes after compressed data are ignored', async () => {
  const named = Buffer.concat([
    Buffer.from('1f8b0808000000000003', 'hex'),
    latin1('a.html\0'),
    gzipSync(PAGE).subarray(10),
  ]);
  const twoMembers = Buffer.concat([gzipSync(PAGE.slice(0, 9)), gzipSync(PAGE.slice(9))]);
  const bodies = [
    ...CODINGS.slice(1).map(([name, pack]) => [name, pack(Buffer.from(PAGE))] as const),
    ...[named, twoMembers].map((body) => ['gzip', body] as const),
  ];
  const records = ['\n', '\r\n', '\0', '<!-- cached -->'].flatMap((added) =>
    bodies.map(([name, body]) => response(Buffer.concat([body, latin1(added)]), { 'Content-Encoding': name })),
  );
  const { texts, counted } = await read(records);
  assert.equal([texts, counted], [records.map(() => PAGE), []]);
});

test('compressed data that is cut gives the start of its page, though no header tells of the cut', async () => {
  const html = `<html>${Array.from({ length: 3000 }, (_, at) => `<p>${at ** 3}</p>`).join('')}`;
  for (const [name, pack] of CODINGS.slice(1)) {
    const body = pack(Buffer.from(html));
    const { texts, counted } = await read([response(body.subarray(0, body.length >> 1), { 'Content-Encoding': name })]);
    assert.equal(counted, ['truncated'], name);
    assert.ok(texts[0].length > html.length / 4 && html.startsWith(texts[0]), name);
  }
});

test('what a page declares wins, in the order of the WHATWG, and nothing is guessed', async () => {
  const under = (charset: string) => ({ 'Content-Type': `text/html; charset=${charset}` });
  const filler = `<script>${'x = 1;'.repeat(3400)}</script>`;
  const cases: [Buffer, string][] = [
    [response(latin1('<meta charset=iso-8859-1>caf\xe9 \x96')), 'café –'],
    [response(latin1('<meta charset=utf-8>caf\xe9'), under('latin1')), 'café'],
    [response('\ufeff<p>café', under('latin1')), 'café'],
    [response(Buffer.from('\ufeff<p>café', 'utf16le')), 'café'],
    [response(latin1('<?xml version="1.0" encoding="koi8-r"?>\xc4\xc1')), 'да'],
    [response(Buffer.concat([latin1(`<meta charset="gbk">${filler}`), GBK])), '中文网页'],
    [response(Buffer.concat([latin1(`${filler}<meta charset="gb2312">`), GBK])), '中文网页'],
    [response('<p>café'), 'café'],
    [response(Buffer.concat([Buffer.from(`<p>${'é'.repeat(20)}`), latin1('\xa9 a')])), `${'é'.repeat(20)}\ufffd a`],
  ];
  const { texts, counted } = await read([
    ...cases.map(([record]) => record),
    response(Buffer.concat([latin1('<meta charset=gbk>'), GBK]), under('utf-8')),
    response(latin1('<p>un caf\xe9 cr\xe8me')),
    response('<p>a', under('iso-2022-kr')),
  ]);
  assert.equal(
    texts.map((html) => html.replace(/.*>/, '')),
    cases.map(([, text]) => text),
  );
  assert.equal(counted, ['bad-bytes', 'undecodable', 'undecodable', 'undecodable']);
});

test('a body that inflates past the limit, or is stored larger, is counted and passed over', async () => {
  const huge = Buffer.alloc(17_000_000, ' ');
  const { texts, counted, skipped } = await read([
    response(gzipSync(huge), GZIP),
    response(brotliCompressSync(huge, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }), {
      'Content-Encoding': 'br',
    }),
    response(zstdFrame(Buffer.from(PAGE), 100_000), { 'Content-Encoding': 'zstd' }),
    response(huge),
    response(Buffer.alloc(65_000_000), { 'Content-Type': 'video/mp4' }),
    response(PAGE),
  ]);
  assert.equal([texts, counted, skipped], [[PAGE], [...Array(4).fill('too-large'), 'not-html'], []]);
});

test('a WET file and an ARC file are named as such', async () => {
  const wet = await failureOf(read([Buffer.from(wetFile('a', ['Bonjour']))]));
  assert.instance(wet, Damage);
  assert.match(wet.message, /this is a WET file .* crawl-sample/);
  assert.match((await failureOf(read([Buffer.from('filedesc://a.arc 0.0.0.0')]))).message, 'an ARC file');
});

test.run();
