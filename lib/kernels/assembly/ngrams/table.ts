/** Open addressing, with the n-grams in order of their keys, so that a search for an absent one stops early. */
export let slots: usize = 0;
/** How many slots a search may begin at. A few more follow, for the last run to spill into. */
export let homes: u32 = 0;
export let spareSlots: u32 = 0;
/** This memory holds one of several equal ranges of hashes. */
export let part: u32 = 0;
export let parts: u32 = 1;
/** What `append` added last, and the slot after it. */
let lastKey: u64 = 0;
let nextSlot: usize = 0;

/** A slot holds a key, whose low half is the check and whose high half the hash, a probability and a backoff. */
export const SLOT_BYTES: usize = 16;
export const HASH: usize = 4;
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
  return slots + SLOT_BYTES * usize((u64(hash * parts) * u64(homes)) >> 32);
}

export function isOwn(hash: u32): bool {
  return u32((u64(hash) * u64(parts)) >> 32) === part;
}

/** The 0 of an empty slot wraps round to the highest key. */
function isBefore(slot: usize, key: u64): bool {
  return load<u64>(slot) - 1 < key - 1;
}

/** The slot that holds a key, or would. Most searches end within three steps, which are taken with no branch to guess. */
export function placeOf(key: u64): usize {
  let slot = homeOf(u32(key >> 32));
  slot += SLOT_BYTES * usize(isBefore(slot, key));
  slot += SLOT_BYTES * usize(isBefore(slot, key));
  slot += SLOT_BYTES * usize(isBefore(slot, key));
  while (isBefore(slot, key)) slot += SLOT_BYTES;
  return slot;
}

function keyOf(hash: u32, check: u32): u64 {
  return (u64(hash) << 32) | u64(check);
}

/** The n-gram's slot, or 0. */
export function find(hash: u32, check: u32): usize {
  const slot = placeOf(keyOf(hash, check));
  return load<u64>(slot) === keyOf(hash, check) ? slot : 0;
}

/** Copies in those of some slots that belong here. They must come in order, and leave the last slot empty. */
export function append(first: usize, end: usize): bool {
  const lastSlot = slots + SLOT_BYTES * usize(homes + spareSlots - 1);
  for (let given = first; given < end; given += SLOT_BYTES) {
    const hash = load<u32>(given, HASH);
    if (!isOwn(hash)) continue;
    const slot = max(nextSlot, homeOf(hash));
    if (load<u64>(given) <= lastKey || slot >= lastSlot) return false;
    v128.store(slot, v128.load(given));
    lastKey = load<u64>(given);
    nextSlot = slot + SLOT_BYTES;
  }
  return true;
}

export function add(hash: u32, check: u32, probability: f32, backoff: f32): void {
  const key = keyOf(hash, check);
  const slot = placeOf(key);
  // Of an n-gram that is listed twice, the first stands.
  if (load<u64>(slot) === key) return;
  let free = slot;
  while (load<u64>(free) !== 0) free += SLOT_BYTES;
  for (; free > slot; free -= SLOT_BYTES) v128.store(free, v128.load(free - SLOT_BYTES));
  store<u64>(slot, key);
  store<f32>(slot, probability, PROBABILITY);
  store<f32>(slot, backoff, BACKOFF);
}
