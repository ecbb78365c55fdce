import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { groupBy } from '../../../lib/algorithms/collections.js';
import { mix32, Random } from '../../../lib/algorithms/random.js';
import { TextBuilder } from '../../../lib/arrow/builders.js';
import { bandKeys } from '../../../lib/text/minhash/bands.js';
import { contract, isSettled } from '../../../lib/text/minhash/clusters.js';

const BANDS = 14;

function shareBand(one: string, other: string) {
  const texts = new TextBuilder();
  for (const text of [one, other]) texts.addString(text);
  const { high, low } = bandKeys(texts.toColumn(), { ngram: 5, bands: BANDS, 'band-size': 8, seed: 1 });
  return high.subarray(0, BANDS).some((key, band) => key === high[BANDS + band] && low[band] === low[BANDS + band]);
}

test('the match rate by similarity follows 1 - (1 - s^8)^14', () => {
  const random = new Random(2);
  const word = () => String.fromCharCode(...Array.from({ length: 6 }, () => 97 + random.below(26)));
  const [pairs, union] = [1500, 80];
  for (const similarity of [0.3, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9]) {
    // Two windows on one text, with `union` 5-grams in all.
    const shift = Math.round((union * (1 - similarity)) / 2);
    let matches = 0;
    for (let pair = 0; pair < pairs; pair++) {
      const words = Array.from({ length: union + 4 }, word);
      if (shareBand(words.slice(shift).join(' '), words.slice(0, -shift).join(' '))) matches++;
    }
    const expected = 1 - (1 - similarity ** 8) ** BANDS;
    const deviation = Math.sqrt((expected * (1 - expected)) / pairs);
    assert.ok(Math.abs(matches / pairs - expected) < 3.5 * deviation, `${matches / pairs} at ${similarity}`);
  }
});

test('case, accents and punctuation do not tell texts apart, and numbers do', () => {
  assert.ok(shareBand("L'été 2019, à Évian : déjà !", 'l’ete 2019 A\nE\u0301VIAN deja'));
  assert.ok(shareBand('奶酪在潮湿的地窖里', '奶酪，在潮湿的地窖里。'));
  assert.ok(shareBand('ılık bir sabah στους δρόμους', 'ILIK BİR SABAH ΣΤΟΥΣ ΔΡΟΜΟΥΣ'));
  assert.ok(shareBand('Page 1', 'Page 1'));
  assert.not.ok(shareBand('Page 1', 'Page 2'));
});

type Link = [later: number, earlier: number];

/** Merges as the stage does, over several partitions, and gives the documents that still have a link. */
function copiesAmong(given: Link[], partitions: number) {
  for (let links = given, rounds = 1; ; rounds++) {
    const parts = [...groupBy(links, ([later]) => mix32(later) % partitions).values()].map((part) => ({
      later: Float64Array.from(part, ([later]) => later),
      earlier: Float64Array.from(part, ([, earlier]) => earlier),
    }));
    links = parts
      .map(contract)
      .flatMap(({ later, earlier }) => Array.from(later, (from, at): Link => [from, earlier[at]]));
    if (parts.every(isSettled)) return { copies: links.map(([later]) => later).sort((a, b) => a - b), rounds };
  }
}

test('merging partitions leaves exactly the first document of each connected cluster', () => {
  const link = fc.tuple(fc.nat(40), fc.integer({ min: 1, max: 20 })).map(([from, gap]): Link => [from + gap, from]);
  const matchesFlooding = (links: Link[], partitions: number) => {
    const labels = Array.from({ length: 61 }, (_, document) => document);
    for (const _ of labels) for (const [a, b] of links) labels[a] = labels[b] = Math.min(labels[a], labels[b]);
    const expected = [...labels.keys()].filter((document) => labels[document] !== document);
    assert.equal(copiesAmong(links, partitions).copies, expected);
  };
  const links = fc.array(link, { maxLength: 60, size: 'max' });
  fc.assert(fc.property(links, fc.integer({ min: 1, max: 9 }), matchesFlooding), { seed: 1, numRuns: 300 });
});

test('a chain of 5,000 versions, met in any order, settles in few rounds', () => {
  const order = new Random(1).shuffle(Array.from({ length: 5000 }, (_, document) => document));
  const links = order.slice(1).map((next, at): Link => [Math.max(next, order[at]), Math.min(next, order[at])]);
  const { copies, rounds } = copiesAmong(links, 100);
  assert.is(copies.length, 4999);
  assert.ok(rounds < 40, `${rounds} rounds`);
});

test.run();
