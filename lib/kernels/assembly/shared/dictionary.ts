/** A fixed list of words: their bytes, where each starts in them, and a hash table of their indices plus 1. */
export let wordCount: u32 = 0;
export let spellings: usize = 0;
export let spellingStarts: usize = 0;
export let wordSlots: usize = 0;
export let wordSlotMask: u32 = 0;

export const FNV_START: u32 = 2166136261;
const FNV_PRIME: u32 = 16777619;

/** One step of FNV-1a as fastText has it, with the byte sign-extended. */
export function hashByte(hash: u32, at: usize): u32 {
  return (hash ^ u32(i32(load<i8>(at)))) * FNV_PRIME;
}

export function hashBytes(start: usize, end: usize): u32 {
  let hash = FNV_START;
  for (let at = start; at < end; at++) hash = hashByte(hash, at);
  return hash;
}

function spelling(index: u32): usize {
  return spellings + load<u32>(spellingStarts + 4 * index);
}

function spells(index: u32, start: usize, length: usize): bool {
  return spelling(index + 1) - spelling(index) === length && memory.compare(spelling(index), start, length) === 0;
}

/** The slot that holds a word, or would. */
function slotOf(start: usize, end: usize): usize {
  let slot = hashBytes(start, end) & wordSlotMask;
  for (let found = load<u32>(wordSlots + 4 * slot); found !== 0; found = load<u32>(wordSlots + 4 * slot)) {
    if (spells(found - 1, start, end - start)) break;
    slot = (slot + 1) & wordSlotMask;
  }
  return wordSlots + 4 * slot;
}

/** Fills the hash table. */
export function indexWords(): void {
  for (let index: u32 = 0; index < wordCount; index++) {
    const slot = slotOf(spelling(index), spelling(index + 1));
    if (load<u32>(slot) === 0) store<u32>(slot, index + 1);
  }
}

/** The word's first place in the list, or -1. */
export function indexOfWord(start: usize, end: usize): i32 {
  return load<i32>(slotOf(start, end)) - 1;
}
