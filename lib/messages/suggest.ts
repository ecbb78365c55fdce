import { closest, distance } from 'fastest-levenshtein';

const MOST_LISTED = 30;
const FEW = 5;

/** The end of a message about an unknown name: the nearest valid one, or all of them when none is near. */
export function suggest(name: string, valid: readonly string[]): string {
  if (valid.length === 0) return 'There is none to choose from.';
  const nearest = closest(name.toLowerCase(), valid);
  const isNear = distance(name.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, name.length / 3);
  // A name this short is near almost any other, as gpu is near cpu.
  if (name.length <= 3 && valid.length <= FEW) return `Expected one of: ${valid.join(', ')}.`;
  if (isNear || valid.length > MOST_LISTED) return `Did you mean "${nearest}"?`;
  return `Expected one of: ${valid.join(', ')}.`;
}
