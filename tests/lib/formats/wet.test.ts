import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readWet } from '../../../lib/formats/wet.js';
import { failureOf, inChunks, readAll } from '../../support/reading.js';
import { wetFile, wetRecord } from '../../support/wet.js';

function read(content: string | Uint8Array, chunkSize?: number) {
  return readAll((tally) => readWet(inChunks(content, chunkSize), tally));
}

const GOOD = wetRecord({ text: 'Bonjour' });

test('any text comes back, less its trailing line ends, however the bytes arrive', async () => {
  const piece = fc.constantFrom('é', '😀', 'a', '\n', '\r', '\r\n\r\n', '\u2028', '\u2029', '\u0085', '\0', GOOD);
  const texts = fc.array(fc.string({ unit: piece }), { minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(texts, fc.integer({ min: 1, max: 400 }), async (texts, size) => {
    const { documents, skipped } = await read(wetFile('a', texts), size);
    const expected = texts.map((text, index) => ({
      id: `<urn:a:${index}>`,
      url: `https://example.org/a/${index}`,
      text: text.replace(/[\r\n]+$/, ''),
    }));
    assert.equal([documents, skipped], [expected, []]);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('headers are found by name, in any order and letter case', async () => {
  const header = 'WARC/1.1\r\ncontent-length:2\r\nWARC-Identified-Content-Language: fra\r\nX-Content-Length: 9\r\n';
  const { documents } = await read(
    `\ufeff${header}warc-target-uri: <http://a.example/>\r\nWARC-TYPE: conversion\r\n\r\né`,
  );
  assert.equal(documents, [{ id: undefined, url: 'http://a.example/', text: 'é' }]);
});

test('other records are counted, and bad UTF-8 is repaired and counted', async () => {
  const latin1 = Buffer.from(wetRecord({ text: 'caf?' }).replace('caf?', 'café'), 'latin1');
  const { texts, counted } = await read(Buffer.concat([Buffer.from(GOOD.replace('conversion', 'warcinfo')), latin1]));
  assert.equal(texts, ['caf\ufffd']);
  assert.equal(counted, ['warcinfo', 'invalid-utf8']);
});

test('a malformed record is reported with its place and cause, and the next one is found', async () => {
  const faults: [string, string, string][] = [
    ['Length: 7', 'Length: 3', 'Content-Length of 3 is wrong'],
    ['Length: 7', 'Length: 40', 'Content-Length of 40 is wrong'],
    ['Length: 7', 'Length: -7', 'not a number'],
    ['Length: 7', 'Length: 99999999999', 'passes the limit of 64 MB'],
    ['Content-Length', 'Size', 'no Content-Length'],
    ['WARC-Type', 'Kind', 'no WARC-Type'],
  ];
  for (const [good, bad, cause] of faults) {
    const { texts, skipped } = await read(GOOD + GOOD.replace(good, bad) + GOOD, 16);
    assert.equal([texts.length, skipped.length], [2, 1]);
    assert.match(skipped[0], new RegExp(`^record 2, at byte ${GOOD.length} .*${cause}`));
  }
});

test('a cut in a header or a body is reported as truncation', async () => {
  for (let cut = 1; cut < GOOD.indexOf('Bonjour') + 7; cut++) {
    const { texts, skipped } = await read(GOOD + GOOD.slice(0, cut));
    assert.equal(texts, ['Bonjour']);
    assert.match(skipped.join(), /^record 2.*truncated/);
  }
});

test('files that are not sound WET are named for what they are', async () => {
  assert.match((await failureOf(read(GOOD.replace('conversion', 'response')))).message, 'WARC file of HTML');
  assert.match((await failureOf(read(''))).message, 'empty');
  assert.match((await read('{"text": "a"}\n')).skipped[0], 'not a WET record');
  assert.match((await read(`WARC/1.0\r\n${'A: b\r\n'.repeat(400_000)}`)).skipped[0], 'header passes the limit');
  const converted = wetFile('a', ['a\r\n'.repeat(9), 'b']).replaceAll('\r', '');
  assert.match((await read(converted)).skipped[0], 'LF, not CRLF');
});

test.run();
