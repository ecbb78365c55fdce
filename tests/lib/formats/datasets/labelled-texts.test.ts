import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { DatasetFile } from '../../../../lib/formats/datasets/dataset-file.js';
import { readLabelledTexts, type TextOptions } from '../../../../lib/formats/datasets/labelled-texts.js';
import { inChunks } from '../../../support/reading.js';

const test = suite('labelled texts');

async function read(content: string, options: TextOptions = {}, dropped: string[] = []) {
  const counts = { drop: (reason: string) => dropped.push(reason), count() {} };
  const file = new DatasetFile('data', { content: () => inChunks(content), path: () => '' }, counts);
  const rows = [];
  for await (const { text, label } of readLabelledTexts(file, options)) rows.push([text, label]);
  return rows;
}

const jsonLines = (...records: object[]) => records.map((record) => JSON.stringify(record)).join('\n');
const withLabels = (...labels: unknown[]) => jsonLines(...labels.map((label) => ({ text: 'a', label })));
const classesOf = async (content: string, labels?: string[]) =>
  (await read(content, { labels })).map(([, label]) => label);

test('a text comes back as it was written, whatever the separator and the header', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'aé ,;"\t\n😀'), minLength: 1 }).map((rest) => `x${rest}`);
  const rows = fc.array(fc.tuple(text, fc.constantFrom('pos', 'Sci/Tech')), { minLength: 1 });
  const survives = fc.asyncProperty(rows, fc.constantFrom(',', ';', '\t'), async (table, delimiter) => {
    const content = stringify([['Text', ' LABEL'], ...table], { delimiter, record_delimiter: 'windows', quoted: true });
    assert.equal(await read(`\uFEFFOur reviews\r\n\r\n${content}`), table);
  });
  await fc.assert(survives, { seed: 1, numRuns: 30 });
});

test('labels are names, whole numbers or booleans, and `labels` names the numbers', async () => {
  assert.equal(await classesOf(withLabels(' pos', ['pos'], 1, '1.0', -1, true, 'TRUE')), [
    'pos',
    'pos',
    '1',
    '1',
    '-1',
    'true',
    'true',
  ]);
  assert.equal(await classesOf(withLabels(1, '0', 'POS', 'NA'), ['neg', 'Pos', 'NA']), ['Pos', 'neg', 'Pos', 'NA']);
  assert.equal(await classesOf(withLabels(1, 1.5), ['1', '1.5']), ['1', '1.5']);
  const nested = jsonLines({ body: 'a', meta: { stars: 5 } });
  assert.equal(await read(nested, { 'text-column': 'Body', 'label-column': 'meta.stars' }), [['a', '5']]);
});

test('a row with no text or no label is dropped and counted', async () => {
  const dropped: string[] = [];
  assert.equal(await read('text,label\n ,a\nb,\nc,NA\ntext,label\nd,a', {}, dropped), [['d', 'a']]);
  assert.equal(await read(jsonLines({ text: 'a' }, { label: 0 }, { text: 'b', label: 0 }), {}, dropped), [['b', '0']]);
  assert.equal(dropped, ['no-text', 'no-label', 'no-label', 'repeated-header', 'no-label', 'no-text']);
});

test('what is no class is refused, with its place', async () => {
  const faults: [string, TextOptions, RegExp][] = [
    ['Title\ntext,stars\na,1', {}, /no column "label". Set label-column to one of the columns there: "text", "stars"/],
    [jsonLines({ body: 'a', label: 1 }), {}, /no column "text"/],
    ['text;label\na;1\nb;0,73', {}, /line 3: the label is 0,73, which is a score/],
    [withLabels(['a', 'b']), {}, /line 1.*it has 2 labels/],
    [withLabels(-1), { labels: ['neg', 'pos'] }, /the label is -1, but the numbers 0 to 1 stand for neg, pos/],
    [withLabels(0), { labels: ['1', '2'] }, /the label "0" is not in "labels"/],
    ['text,label\na,b', { 'label-column': 'text' }, /the same column/],
  ];
  for (const [content, options, message] of faults) {
    assert.match(await read(content, options).then(String, (error) => error.message), message);
  }
});

test.run();
