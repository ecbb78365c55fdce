import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { sum } from '../../../../lib/algorithms/collections.js';
import { Random } from '../../../../lib/algorithms/random.js';
import { bestTree } from '../../../../lib/model/downstream/best-tree.js';
import { viterbi } from '../../../../lib/model/downstream/viterbi.js';
import { allLists, pathScore } from './enumerate.js';

const test = suite('decoders');

/** Whole numbers, so that ties are common and sums exact. */
const scores = (count: number) => fc.array(fc.integer({ min: -9, max: 9 }), { minLength: count, maxLength: count });

function isTree(heads: number[]) {
  const reachesRoot = (word: number, steps = 0): boolean =>
    word === 0 || (steps <= heads.length && reachesRoot(heads[word - 1], steps + 1));
  return heads.filter((head) => head === 0).length === 1 && heads.every((head) => reachesRoot(head));
}

test('the decoded tree scores as high as the best of all trees with one root', () => {
  for (const words of [1, 2, 3, 4, 5]) {
    const trees = allLists(words, 0, words).filter(isTree);
    const property = fc.property(scores(36), fc.constantFrom(0, 20), (table, rootBonus) => {
      const arc = (dependent: number, head: number) => table[6 * dependent + head] + (head === 0 ? rootBonus : 0);
      const total = (heads: number[]) => sum(heads.keys(), (word) => arc(word + 1, heads[word]));
      const heads = bestTree(words, arc);
      assert.ok(isTree(heads));
      assert.is(total(heads), Math.max(...trees.map(total)));
    });
    fc.assert(property, { seed: words, numRuns: 150 });
  }
});

test('a very long sentence gets a tree', () => {
  const random = new Random(1);
  assert.ok(isTree(bestTree(600, () => random.normal())));
});

test("Viterbi's path scores as high as the best of all paths", () => {
  const property = fc.property(fc.integer({ min: 1, max: 5 }), scores(20), scores(16), (words, table, steps) => {
    const emission = (word: number, tag: number) => table[4 * word + tag];
    const transitions = Float32Array.from(steps);
    const total = (tags: number[]) => pathScore(tags, emission, transitions);
    const tags = viterbi(words, emission, transitions);
    assert.not.ok(tags.includes(0));
    assert.is(total(tags), Math.max(...allLists(words, 1, 3).map(total)));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.run();
