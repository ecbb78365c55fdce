import { sum } from '../algorithms/collections.js';
import { type ClassTallies, classCounts, type Measured, termsOf } from './tallies.js';

/**
 * How much a score owes to each sentence, by leaving out one at a time. Unlike a bootstrap this takes one pass and
 * has no noise of its own, which matters where one variance is taken from another.
 */

function macroF1WithoutEach(tallies: ClassTallies): Float64Array {
  const { hits, total } = classCounts(tallies);
  const f1 = (right: number, all: number): number => (all === 0 ? 0 : right / all);
  const allScores = sum(total.keys(), (name) => f1(hits[name], total[name]));
  const allPresent = sum(total, (count) => Number(count > 0));
  return Float64Array.from(tallies.gold, (gold, text) => {
    const predicted = tallies.predicted[text];
    const [lostHits, lostTotal] = gold === predicted ? [2, 2] : [0, 1];
    let [scores, present] = [allScores, allPresent];
    for (const name of new Set([gold, predicted])) {
      scores += f1(hits[name] - lostHits, total[name] - lostTotal) - f1(hits[name], total[name]);
      if (total[name] === lostTotal) present--;
    }
    return 100 * f1(scores, present);
  });
}

export function scoresWithoutEach(tallies: Measured): Float64Array {
  if ('gold' in tallies) return macroF1WithoutEach(tallies);
  const { above, below, scale } = termsOf(tallies);
  let [allAbove, allBelow] = [0, 0];
  for (let sentence = 0; sentence < above.length; sentence++) {
    allAbove += above[sentence];
    allBelow += below[sentence];
  }
  const scores = new Float64Array(above.length);
  for (let sentence = 0; sentence < above.length; sentence++) {
    const rest = allBelow - below[sentence];
    scores[sentence] = rest === 0 ? 0 : (scale * (allAbove - above[sentence])) / rest;
  }
  return scores;
}

/** A number for each sentence. Their squares add up to the score's variance over the choice of sentences. */
export function influences(tallies: Measured): Float64Array {
  const scores = scoresWithoutEach(tallies);
  const { length } = scores;
  const centre = scores.reduce((total, score) => total + score, 0) / length;
  const factor = Math.sqrt((length - 1) / length);
  return scores.map((score) => factor * (centre - score));
}
