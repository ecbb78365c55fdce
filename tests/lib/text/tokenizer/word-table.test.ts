import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { WordTable } from '../../../../lib/text/tokenizer/word-table.js';

function tallied(text: string) {
  const table = new WordTable();
  // The bytes around the text must not be read.
  const bytes = Buffer.from(`x${text}yyyy`);
  table.tally(bytes, 1, bytes.length - 4, 1);
  const found: [string, number][] = [];
  table.forEach((words, start, end, count) => {
    found.push([Buffer.from(words.subarray(start, end)).toString(), count]);
  });
  return found;
}

function counted(text: string) {
  const counts = new Map<string, number>();
  for (const word of text.split(' ')) if (word !== '') counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts];
}

test('a word table counts words as a Map does', () => {
  const text = fc.string({ unit: fc.constantFrom(' ', ' ', 'a', '!', '\0', 'à', '😀'), maxLength: 200, size: 'max' });
  fc.assert(
    fc.property(text, (words) => assert.equal(tallied(words), counted(words))),
    { seed: 1, numRuns: 300 },
  );
});

test('a word table keeps its words as it grows, however long they are', () => {
  const words = Array.from({ length: 20_000 }, (_, index) => (index % 7001).toString(36));
  const text = [...words, 'z'.repeat(5000), 'z'.repeat(5000)].join(' ');
  assert.equal(tallied(text), counted(text));
});

test.run();
