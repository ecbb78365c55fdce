import { Float64, Int64, Utf8 } from 'apache-arrow';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { batchFromRows } from '../../../lib/arrow/batches.js';
import { encodeJsonLines, encodePlainText } from '../../../lib/formats/export-lines.js';
import { tokens } from '../../../schemas/corpus.js';
import { schemaOf } from '../../../schemas/fields.js';

const textOf = (bytes: Uint8Array) => Buffer.from(bytes).toString();

test('any text parses back, on one line by any rule', () => {
  const unit = fc.oneof(
    fc.constantFrom('\u2028', '\u2029', '\u0085', '\n', '"'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  const property = fc.property(fc.string({ unit }), (text) => {
    const line = textOf(encodeJsonLines(batchFromRows(schemaOf({ clé: new Utf8() }), [{ clé: text }])));
    assert.equal(JSON.parse(line), { clé: text });
    assert.match(line, /^[^\n\r\u0085\u2028\u2029]+\n$/);
  });
  fc.assert(property, { seed: 1 });
});

test('nulls and 64-bit integers are written exactly', () => {
  const schema = schemaOf({ big: new Int64(), score: new Float64(), note: new Utf8() });
  const batch = batchFromRows(schema, [{ big: 2n ** 62n + 1n, score: 0.5, note: 'é' }, {}]);
  const lines = '{"big":4611686018427387905,"score":0.5,"note":"é"}\n{"big":null,"score":null,"note":null}\n';
  assert.is(textOf(encodeJsonLines(batch)), lines);
});

test('tokens keep their lines, and empty lines and documents are counted', () => {
  const rows = [
    { id: 'a', bytes: 9, ids: [5, 6, 7], line_ends: [2, 2, 3] },
    { id: 'b', bytes: 0, ids: [], line_ends: [0] },
    { id: 'c', bytes: 1, ids: [8], line_ends: [1] },
  ];
  const batch = batchFromRows(tokens, rows);
  const { bytes, blankLines, blankDocuments } = encodePlainText(batch, 'tokens');
  assert.equal([textOf(bytes), blankLines, blankDocuments], ['5 6\n7\n\n8\n\n', 2, 1]);
  assert.is(textOf(encodeJsonLines(batch)), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
});

test.run();
