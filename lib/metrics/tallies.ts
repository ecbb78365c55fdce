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

export type Tallies = RatioTallies | ClassTallies;

export function sentenceCount(tallies: Tallies): number {
  return 'hits' in tallies ? tallies.hits.length : tallies.gold.length;
}

function ratio({ hits, total }: RatioTallies, weights?: Int32Array): number {
  let allHits = 0;
  let all = 0;
  for (let sentence = 0; sentence < hits.length; sentence++) {
    const weight = weights ? weights[sentence] : 1;
    allHits += weight * hits[sentence];
    all += weight * total[sentence];
  }
  return all === 0 ? 0 : (100 * allHits) / all;
}

/** As in scikit-learn: the mean F1 of the classes that are true or predicted at least once. */
function macroF1({ gold, predicted, classes }: ClassTallies, weights?: Int32Array): number {
  const [hits, total] = [new Float64Array(classes), new Float64Array(classes)];
  for (let text = 0; text < gold.length; text++) {
    const weight = weights ? weights[text] : 1;
    total[gold[text]] += weight;
    total[predicted[text]] += weight;
    if (gold[text] === predicted[text]) hits[gold[text]] += 2 * weight;
  }
  let [scores, present] = [0, 0];
  for (let name = 0; name < classes; name++) {
    if (total[name] === 0) continue;
    scores += hits[name] / total[name];
    present++;
  }
  return present === 0 ? 0 : (100 * scores) / present;
}

/** The score, with each sentence counted `weights` times if they are given. It is 0 where there is nothing to find. */
export function percent(tallies: Tallies, weights?: Int32Array): number {
  return 'hits' in tallies ? ratio(tallies, weights) : macroF1(tallies, weights);
}
