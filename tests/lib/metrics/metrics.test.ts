import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { Baseline } from '../../../lib/metrics/baselines.js';
import { percent, tally } from '../../../lib/metrics/metrics.js';

const test = suite('metrics');

function f1(...sentences: [string, string][]) {
  const [gold, predicted] = [0, 1].map((side) => sentences.map((tags) => ({ entities: tags[side].split(' ') })));
  return percent(tally('f1', gold, predicted));
}

test('LAS needs the head and the relation, less its subtype, and punctuation counts', () => {
  const gold = [{ heads: [2, 0, 2, 2], relations: ['nsubj:pass', 'root', 'obj', 'punct'] }];
  const predicted = [{ heads: [2, 0, 2, 3], relations: ['nsubj', 'root', 'obl:arg', 'punct'] }];
  assert.equal([percent(tally('uas', gold, predicted)), percent(tally('las', gold, predicted))], [75, 50]);
});

test('entities are counted as conlleval counts them', () => {
  assert.is(f1(['B-PER I-PER O', 'I-PER I-PER O']), 100);
  assert.is(f1(['B-PER B-LOC', 'B-PER I-LOC']), 100);
  assert.is(f1(['B-PER I-PER', 'B-PER B-PER']), 0);
  assert.is(f1(['B-PER O B-LOC', 'B-PER O B-ORG'], ['B-LOC', 'O']), 40);
  assert.is(f1(['O', 'O']), 0);
});

test('macro-F1 is the mean F1 of the classes that are true or predicted, also on a resample', () => {
  const labelled = (labels: string[]) => labels.map((label) => ({ label }));
  const macro = (gold: string[], predicted: string[], weights?: Int32Array) =>
    percent(tally('macro-f1', labelled(gold), labelled(predicted)), weights);
  // The example in scikit-learn's documentation of f1_score.
  assert.is(macro([...'012012'], [...'021001']).toFixed(2), '26.67');
  const name = fc.constantFrom(...'abcd');
  const texts = fc.array(fc.record({ gold: name, guess: name, times: fc.nat(2) }), { minLength: 1 });
  const agrees = fc.property(texts, (rows) => {
    const drawn = rows.flatMap((row) => new Array(row.times).fill(row));
    const scores = [...new Set(drawn.flatMap(({ gold, guess }) => [gold, guess]))].map((label) => {
      const right = drawn.filter(({ gold, guess }) => gold === label && guess === label).length;
      const precision = right / drawn.filter(({ guess }) => guess === label).length;
      const recall = right / drawn.filter(({ gold }) => gold === label).length;
      return right === 0 ? 0 : (200 * precision * recall) / (precision + recall);
    });
    const expected = scores.reduce((total, score) => total + score / scores.length, 0);
    const weights = Int32Array.from(rows, ({ times }) => times);
    return (
      Math.abs(
        macro(
          rows.map(({ gold }) => gold),
          rows.map(({ guess }) => guess),
          weights,
        ) - expected,
      ) < 1e-9
    );
  });
  fc.assert(agrees, { seed: 1 });
});

test('the baseline gives a word its most frequent tag, and guesses an unknown one by its capital', () => {
  const baseline = new Baseline();
  baseline.learn({ words: ['la', 'la', 'la'], upos: ['PRON', 'DET', 'DET'], relations: ['obj', 'det', 'det'] });
  assert.equal(baseline.predict({ words: ['la', 'ville', 'Évry'], upos: [] }), {
    upos: ['DET', 'NOUN', 'PROPN'],
    heads: [2, 3, 0],
    relations: ['det', 'dep', 'dep'],
  });
});

test.run();
