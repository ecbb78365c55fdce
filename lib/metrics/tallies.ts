/** What a score is computed from: something for each sentence, so that the sentences can be drawn again. */

/** A score that is a sum of `hits` over a sum of `total`. */
export interface RatioTallies {
  readonly hits: Int32Array;
  readonly total: Int32Array;
}

/** Macro-F1 is no such ratio. It needs each text's true and predicted class, as numbers below `classes`. */
export interface ClassTallies {
  readonly gold: Int32Array;
  readonly predicted: Int32Array;
  readonly classes: number;
}

/** A score in percent. */
export type Tallies = RatioTallies | ClassTallies;

/** For each document, the tokens that were masked and their summed loss. */
export interface LossTallies {
  readonly loss: Float64Array;
  readonly masked: Int32Array;
}

export type Measured = Tallies | LossTallies;

/** The score is `scale` times the sum of `above` over the sum of `below`. */
export function termsOf(tallies: RatioTallies | LossTallies): {
  above: Int32Array | Float64Array;
  below: Int32Array;
  scale: number;
} {
  if ('loss' in tallies) return { above: tallies.loss, below: tallies.masked, scale: 1 };
  return { above: tallies.hits, below: tallies.total, scale: 100 };
}

export function sentenceCount(tallies: Measured): number {
  return 'gold' in tallies ? tallies.gold.length : termsOf(tallies).above.length;
}

/** About what one more right answer adds to the score. A loss has no steps. */
export function smallestStep(tallies: Measured): number {
  if ('loss' in tallies) return 0;
  return 100 / Math.max(1, 'gold' in tallies ? tallies.gold.length : tallies.total.reduce((all, one) => all + one, 0));
}

function ratio(tallies: RatioTallies | LossTallies, weights?: Int32Array): number {
  const { above, below, scale } = termsOf(tallies);
  let allAbove = 0;
  let allBelow = 0;
  for (let sentence = 0; sentence < above.length; sentence++) {
    const weight = weights ? weights[sentence] : 1;
    allAbove += weight * above[sentence];
    allBelow += weight * below[sentence];
  }
  return allBelow === 0 ? 0 : (scale * allAbove) / allBelow;
}

/** Each class's F1 is its `hits` over its `total`. */
export function classCounts(
  { gold, predicted, classes }: ClassTallies,
  weights?: Int32Array,
): { hits: Int32Array; total: Int32Array } {
  const [hits, total] = [new Int32Array(classes), new Int32Array(classes)];
  for (let text = 0; text < gold.length; text++) {
    const weight = weights ? weights[text] : 1;
    total[gold[text]] += weight;
    total[predicted[text]] += weight;
    if (gold[text] === predicted[text]) hits[gold[text]] += 2 * weight;
  }
  return { hits, total };
}

/** As in scikit-learn: the mean F1 of the classes that are true or predicted at least once. */
function macroF1(tallies: ClassTallies, weights?: Int32Array): number {
  const { hits, total } = classCounts(tallies, weights);
  let [scores, present] = [0, 0];
  for (let name = 0; name < total.length; name++) {
    if (total[name] === 0) continue;
    scores += hits[name] / total[name];
    present++;
  }
  return present === 0 ? 0 : (100 * scores) / present;
}

/** The score, with each sentence counted `weights` times if they are given. It is 0 where there is nothing to find. */
export function scoreOf(tallies: Measured, weights?: Int32Array): number {
  return 'gold' in tallies ? macroF1(tallies, weights) : ratio(tallies, weights);
}

export function percent(tallies: Tallies, weights?: Int32Array): number {
  return scoreOf(tallies, weights);
}
