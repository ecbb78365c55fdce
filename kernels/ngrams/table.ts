/** Open addressing, with the n-grams in order of their hashes, so that a search for an absent one stops early. */
export let slots: usize = 0;
/** How many slots a search may begin at. A few more follow, for the last run to spill into. */
export let homes: u32 = 0;

/** A slot holds two hashes, a probability and a backoff. */
export const SLOT_BYTES: usize = 16;
export const CHECK: usize = 4;
export const PROBABILITY: usize = 8;
export const BACKOFF: usize = 12;

/** Two independent 32-bit hashes of an n-gram, built a word at a time from 0. Together they make a 64-bit key. */
export function extendHash(hash: u32, word: u32): u32 {
  const mixed = (hash ^ (word + 1)) * 0x9e3779b1;
  return (mixed ^ (mixed >> 15)) * 0x85ebca6b;
}

/** It is odd, so that 0 can stand for no n-gram. */
export function extendCheck(check: u32, word: u32): u32 {
  const mixed = (check + word + 1) * 0xc2b2ae35;
  return ((mixed ^ (mixed >> 16)) * 0x27d4eb2f) | 1;
}

export function homeOf(hash: u32): usize {
  return slots + SLOT_BYTES * usize((u64(hash) * u64(homes)) >> 32);
}

/** The n-gram's slot, or 0. */
export function find(hash: u32, check: u32): usize {
  for (let slot = homeOf(hash); load<u32>(slot, CHECK) !== 0 && load<u32>(slot) <= hash; slot += SLOT_BYTES) {
    if (load<u32>(slot, CHECK) === check && load<u32>(slot) === hash) return slot;
  }
  return 0;
}

export function add(hash: u32, check: u32, probability: f32, backoff: f32): void {
  const home = homeOf(hash);
  let slot = home;
  while (load<u32>(slot, CHECK) !== 0) slot += SLOT_BYTES;
  for (; slot > home && load<u32>(slot - SLOT_BYTES) > hash; slot -= SLOT_BYTES) {
    v128.store(slot, v128.load(slot - SLOT_BYTES));
  }
  store<u32>(slot, hash);
  store<u32>(slot, check, CHECK);
  store<f32>(slot, probability, PROBABILITY);
  store<f32>(slot, backoff, BACKOFF);
}
