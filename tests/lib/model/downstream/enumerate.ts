/** Every list of `length` numbers from `first` to `last`. */
export function allLists(length: number, first: number, last: number): number[][] {
  if (length === 0) return [[]];
  const values = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  return allLists(length - 1, first, last).flatMap((rest) => values.map((value) => [value, ...rest]));
}

/** A CRF's score for some tags, from the boundary state 0 and back to it. */
export function pathScore(tags: number[], emission: (word: number, tag: number) => number, transitions: Float32Array) {
  const states = Math.sqrt(transitions.length);
  const path = [0, ...tags, 0];
  const steps = path.slice(1).reduce((total, state, at) => total + transitions[path[at] * states + state], 0);
  return tags.reduce((total, tag, word) => total + emission(word, tag), steps);
}
