import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readPlainText, type TextUnit } from '../../../lib/formats/plain-text.js';
import { inChunks, readAll } from '../../support/reading.js';

function read(content: string, unit: TextUnit, chunkSize?: number) {
  return readAll((tally) => readPlainText(inChunks(content, chunkSize), unit, tally));
}

const ODD = 'a\u2028b\u2029c\u0085d\re';
const CLEAN = `un\n${ODD}\n\n\ntrois\n`;

test('a document is a line, a paragraph or the file, and only LF ends a line', async () => {
  const expected = { line: ['un', ODD, 'trois'], paragraph: [`un\n${ODD}`, 'trois'], file: [CLEAN.trim()] };
  const variants = [CLEAN, `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`, CLEAN.trim(), `\n \n${CLEAN}\t\n\n`];
  for (const [unit, texts] of Object.entries(expected)) {
    for (const variant of variants) assert.equal((await read(variant, unit as TextUnit, 2)).texts, texts);
  }
});

test('a file whose lines end in CR alone is not taken for one line', async () => {
  assert.match((await read('un\rdeux\r', 'line')).skipped.join(), 'CR alone');
});

test('a paragraph past the limit is reported once, and the next one is read', async () => {
  const { texts, skipped } = await read(`un\n\n${`${'a'.repeat(1_000_000)}\n`.repeat(66)}\ndeux`, 'paragraph');
  assert.equal([texts, skipped.length], [['un', 'deux'], 1]);
  assert.match(skipped[0], /^line 3,.*limit of 64 MB/);
});

test.run();
