/** An n-gram's 64-bit key, as a hash and a check. Both are built a word at a time from 0, exactly as the kernel does it. */

export interface Keys {
  readonly hashes: Uint32Array;
  readonly checks: Uint32Array;
}

export function extendHash(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ (word + 1), 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
}

/** It is odd. */
export function extendCheck(check: number, word: number): number {
  const mixed = Math.imul((check + word + 1) | 0, 0xc2b2ae35);
  return Math.imul(mixed ^ (mixed >>> 16), 0x27d4eb2f) | 1;
}

/** From a column of words for each place. */
export function keysOf(grams: readonly Uint32Array[]): Keys {
  const [hashes, checks] = [new Uint32Array(grams[0].length), new Uint32Array(grams[0].length)];
  for (const words of grams) {
    for (let row = 0; row < words.length; row++) {
      hashes[row] = extendHash(hashes[row], words[row]);
      checks[row] = extendCheck(checks[row], words[row]);
    }
  }
  return { hashes, checks };
}

/** The keys of n-grams, from those of their contexts and their last words. */
export function extendKeys(contexts: Keys, contextOf: Uint32Array, words: Uint32Array): Keys {
  const [hashes, checks] = [new Uint32Array(words.length), new Uint32Array(words.length)];
  for (let row = 0; row < words.length; row++) {
    hashes[row] = extendHash(contexts.hashes[contextOf[row]], words[row]);
    checks[row] = extendCheck(contexts.checks[contextOf[row]], words[row]);
  }
  return { hashes, checks };
}
