import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sum } from '../../../../lib/algorithms/collections.js';
import { Random } from '../../../../lib/algorithms/random.js';
import { CharacterMap } from '../../../../lib/text/tokenizer/character-map.js';
import { Lattice } from '../../../../lib/text/tokenizer/training/lattice.js';
import { countSampledWords, planSample } from '../../../../lib/text/tokenizer/training/sample.js';
import { findSeeds } from '../../../../lib/text/tokenizer/training/seeds.js';
import { findSpans } from '../../../../lib/text/tokenizer/training/spans.js';
import { prose } from '../../../support/prose.js';
import { columnOf, trainOn } from '../../../support/tokenizers.js';

const piecesOf = (...args: Parameters<typeof trainOn>) => trainOn(...args).pieces.map(([piece]) => piece);

test('with room for ten more pieces than characters, training picks the ten words that save most, at their rates', () => {
  const common = 'balcon cormier dufour gipsy hostie jenny kayak quiche wagon zèbre'.split(' ');
  const random = new Random(1);
  const rare = () => random.shuffle([...'balcon']).join('');
  const words = Array.from({ length: 4000 }, (_, index) =>
    index % 200 ? common[random.below(1 + (index % 10))] : rare(),
  );
  const { pieces } = trainOn(words, 5 + new Set(`▁${words.join('')}`).size + common.length);
  const learnt = new Map(pieces.slice(4, -1).filter(([piece]) => piece.length > 1));
  assert.equal(
    [...learnt.keys()].sort(),
    common.map((word) => `▁${word}`),
  );
  const [first, second] = common.map((word) => Math.log(words.filter((other) => other === word).length));
  assert.ok(Math.abs(Number(learnt.get('▁balcon')) - Number(learnt.get('▁cormier')) - (first - second)) < 0.01);
});

test("the lattice's expected counts are those of every cut of every word, tried one by one", () => {
  const words = ['abab', 'abab', 'baab', 'aab', 'b'];
  const counts = countSampledWords(columnOf(words), columnOf(words), 1, 1);
  const spans = findSpans([counts], new CharacterMap(Buffer.alloc(0)), 1);
  const seeds = findSeeds(spans);
  const text = Array.from(spans.characters, (character) => spans.alphabet[character]).join('');
  const pieces = Array.from(seeds.examples, (start, piece) => text.slice(start, start + seeds.lengths[piece]));
  assert.equal(pieces.toSorted(), ['a', 'aab', 'ab', 'abab', 'b', 'ba', 'bab', '▁', '▁a', '▁abab', '▁b']);

  const probabilities = Float64Array.from(pieces, (_, piece) => 1 / (2 + piece));
  const cutsOf = (rest: string): number[][] =>
    rest === ''
      ? [[]]
      : pieces.flatMap((piece, id) =>
          (rest.startsWith(piece) ? cutsOf(rest.slice(piece.length)) : []).map((cut) => [id, ...cut]),
        );
  const likelihood = (cut: number[]) => cut.reduce((product, id) => product * probabilities[id], 1);
  for (const [id, found] of new Lattice(spans, seeds).expectedCounts(probabilities).entries()) {
    const expected = sum(words, (word) => {
      const cuts = cutsOf(`▁${word}`);
      return sum(cuts, (cut) => likelihood(cut) * cut.filter((other) => other === id).length) / sum(cuts, likelihood);
    });
    assert.ok(Math.abs(found - expected) < 1e-9, pieces[id]);
  }
});

test('no piece crosses a change of script or has over 16 characters, and rare characters are left out', () => {
  const lines = [...Array(50).fill(`l'été2024 мирpaix ${'abcdefghijklmnopqrst'.repeat(3)}`), '中'];
  const pieces = piecesOf(lines, 60, 0.999).slice(4, -1);
  for (const piece of pieces) assert.match(piece, /^(?=.{1,16}$)▁?([a-zé]*|[мир]*|['\d]*)$/u);
  assert.ok(piecesOf(lines, 60, 1).includes('中'));
});

test('a size that the text cannot give is refused, with the limit that it can', () => {
  const limitIn = (size: number, pattern: RegExp) => {
    try {
      return trainOn(prose(20), size).pieces.length;
    } catch (error) {
      return Number(pattern.exec((error as Error).message)?.[1]);
    }
  };
  const limits = [limitIn(5000, /too small for 5,000 pieces: it gives (\d+)/), limitIn(8, /too few.* take (\d+)/)];
  for (const limit of limits) assert.is(new Set(piecesOf(prose(20), limit)).size, limit);
  assert.throws(() => trainOn([' ', ''], 100), /there is no text/);
});

test('the sample of a huge corpus reads few of its shards, and the seed chooses them', () => {
  const shards = Array.from({ length: 10_000 }, (_, index) => ({ index, bytes: 16e6 }));
  const { drawn, share } = planSample(shards, 1e8, 1);
  assert.equal([drawn.length, share * sum(drawn, ({ bytes }) => bytes)], [200, 1e8]);
  assert.ok(drawn[0].index < 1000 && drawn[199].index > 9000);
  assert.not.equal(planSample(shards, 1e8, 2).drawn, drawn);
  assert.equal(planSample(shards.slice(0, 2), 1e8, 1), { drawn: shards.slice(0, 2), share: 1 });
});

test('the sample takes its share of the lines, even of one document', () => {
  const { count } = countSampledWords(columnOf(['id']), columnOf(['mot\n'.repeat(10_000)]), 0.25, 1);
  assert.ok(count.length === 1 && Math.abs(count[0] - 2500) < 150, String(count));
});

test.run();
