import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { endToEnd, feedOf, gridsUpTo, inGrids } from '../../../lib/model/documents/batches.js';
import { textIds } from '../../../lib/model/documents/text-ids.js';
import { readTokenizer } from '../../../lib/text/tokenizer/index.js';
import { fileOf, trainedJson } from '../../support/tokenizers.js';

test('every text is in one batch, whole and within one row', () => {
  const lengths = fc.array(fc.oneof(fc.integer({ min: 2, max: 6 }), fc.integer({ min: 2, max: 300 })), {
    size: 'large',
  });
  const property = fc.property(lengths, (all) => {
    const texts = all.map((length, row) => ({ row, ids: Array.from({ length }, (_, at) => 1000 * row + at + 1) }));
    const grids = gridsUpTo(Math.max(0, ...all), 300, 256);
    for (const batches of [inGrids(texts, grids), endToEnd(texts, 256)]) {
      const found: number[][] = [];
      for (const batch of batches) {
        const grid = grids.find(({ length }) => length === batch.length);
        const { ids, segments, starts } = feedOf(batch, 0, grid);
        for (const [index, { row }] of batch.texts.entries()) {
          assert.not(found[row]);
          found[row] = [...ids].filter((_, slot) => segments[slot] === index + 1);
          assert.is(ids[starts[index]], found[row][0]);
          if (grid) assert.ok((starts[index] % grid.length) + found[row].length <= grid.length);
        }
      }
      assert.equal(
        found,
        texts.map(({ ids }) => ids),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('the start of a text has the ids that the whole text begins with', async () => {
  const words = ['fromagerie', 'le', 'camembert', ' '.repeat(200), '\n', 'é😀'];
  const tokenizer = await readTokenizer(fileOf('tokenizer.json', trainedJson(new Array(9).fill(words.join(' ')), 22)));
  const texts = fc.array(fc.constantFrom(...words), { maxLength: 400, size: 'max' }).map((some) => some.join(' '));
  const property = fc.property(texts, fc.integer({ min: 3, max: 200 }), (text, length) => {
    const whole = tokenizer.encode(text);
    const expected = { ids: [0, ...whole.slice(0, length - 2), 2], isCut: whole.length > length - 2 };
    assert.equal(textIds(tokenizer, text, length), expected);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.run();
