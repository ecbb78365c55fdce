import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { batchFromData } from '../../../lib/arrow/batches.js';
import { Condition } from '../../../lib/arrow/condition.js';
import { inferColumn } from '../../../lib/arrow/infer.js';

const columns = Object.entries({
  score: [0.9, 0.1, null],
  count: [3n, 2n ** 53n + 1n, null],
  type: ['news', 'blog', 'news'],
  'edu-score': [1, 4, 4],
  tags: [['a'], [], null],
  meta: [{ n: 1n }, { n: null }, null],
  date: [new Date('2024-05-01'), new Date('2020-01-01'), null],
  odd: [1n, 'one', null],
}).map(([name, values]) => inferColumn(name, values));
const batch = batchFromData(
  columns.map(({ field }) => field),
  columns.map(({ data }) => data),
);

test("answers follow SQL's rule for nulls", () => {
  const answers = {
    'score > 0.5': [true, false, null],
    '!(score > 0.5)': [false, true, null],
    "score > 0.5 || type == 'news'": [true, false, true],
    "score > 0.5 && type == 'blog'": [false, false, false],
    'score == null || score > 0.5': [true, false, true],
    'count == 9007199254740993': [false, true, null],
    'count == 3.0': [true, false, null],
    "row['edu-score'] == 4": [false, true, true],
    "tags.exists(tag, tag == 'a')": [true, false, null],
    'meta.n != 2': [true, null, null],
    'meta.n == null': [false, true, null],
    "date >= timestamp('2024-01-01T00:00:00Z')": [true, false, null],
    'odd == 1': [true, false, null],
    'absent > 1': [null, null, null],
  };
  for (const [source, expected] of Object.entries(answers))
    assert.equal([0, 1, 2].map(new Condition(source).on(batch)), expected, source);
});

test('a wrong condition is refused with its place and the columns', () => {
  const faults = {
    'score >': /does not parse.*\n.*\n.*score >\n +\^/,
    'scroe > 1': /names "scroe", which is no column. There are: score \(double\), count \(int\)/,
    'meta.m > 1': /names "meta.m", which is no column. There are: n \(int\)/,
    'type > 1': /string > int.*double\(column\).*The columns are/s,
    score: /gives double, not true or false/,
    [`${'('.repeat(5000)}1`]: /does not parse/,
  };
  for (const [source, message] of Object.entries(faults))
    assert.throws(() => new Condition(source).check(batch.schema.fields), message, source.slice(0, 20));
});

test.run();
