/** The state of a linear-chain CRF before a sentence's first word and after its last. Tags count from 1. */
export const BOUNDARY = 0;

/** The best tags for `words` words. `transitions` is a square table of scores, from a row's state to a column's. */
export function viterbi(
  words: number,
  emission: (word: number, tag: number) => number,
  transitions: Float32Array,
): number[] {
  const states = Math.sqrt(transitions.length);
  const impossible = (): Float64Array => new Float64Array(states).fill(Number.NEGATIVE_INFINITY);
  const bestBefore = (scores: Float64Array, state: number): number => {
    let best = 0;
    for (let from = 1; from < states; from++) {
      const score = scores[from] + transitions[from * states + state];
      if (score > scores[best] + transitions[best * states + state]) best = from;
    }
    return best;
  };

  const lattice = [impossible().fill(0, BOUNDARY, BOUNDARY + 1)];
  for (let word = 0; word < words; word++) {
    const scores = impossible();
    for (let tag = 1; tag < states; tag++) {
      const from = bestBefore(lattice[word], tag);
      scores[tag] = lattice[word][from] + transitions[from * states + tag] + emission(word, tag);
    }
    lattice.push(scores);
  }

  const tags = new Array<number>(words);
  for (let word = words - 1; word >= 0; word--) tags[word] = bestBefore(lattice[word + 1], tags[word + 1] ?? BOUNDARY);
  return tags;
}
