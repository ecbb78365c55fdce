/** Two independent 32-bit hashes of an n-gram, built a word at a time from 0. Together they make a 64-bit key. */

export function extendHash(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ (word + 1), 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
}

/** It is odd, so that 0 can stand for no n-gram. */
export function extendCheck(check: number, word: number): number {
  const mixed = Math.imul(check + word + 1, 0xc2b2ae35);
  return Math.imul(mixed ^ (mixed >>> 16), 0x27d4eb2f) | 1;
}
