/**
 * Merges the bytes of one word into pieces: always the pair of the lowest rank, and of those the leftmost. The pairs wait
 * in a heap, so a word of a million bytes takes no quadratic time.
 */

/** The id of each byte, or -1 for one that is left out. */
export let byteIds: usize = 0;
/** An id of which a run counts as one, or -1. */
export let fusedId: i32 = -1;
/** For each rank, from 1: the left id, the right id and the id that they merge into. */
export let merges: usize = 0;
const MERGE_BYTES: usize = 12;
const RIGHT: usize = 4;
const MERGED: usize = 8;
/** A hash table of pairs. A slot has 8 bytes of left and right id, then the rank, which is 0 if it is free. */
export let pairSlots: usize = 0;
export let pairSlotMask: u32 = 0;
const SLOT_BYTES: usize = 12;
const SLOT_RANK: usize = 8;
const NO_MERGE: u32 = 0;

/** A word's pieces are a linked list. A node has its id, the rank of its merge with the next, and its neighbours, or 0. */
const NODE_BYTES: usize = 16;
const RANK: usize = 4;
const PREVIOUS: usize = 8;
const NEXT: usize = 12;

/** An item has a rank in its high half and a node in its low half, so the least is the one to merge. */
let heap: usize = 0;
let heapSize: usize = 0;

function slotOf(left: u32, right: u32): usize {
  const pair = (u64(left) << 32) | u64(right);
  let index = u32((pair * 0x9e3779b97f4a7c15) >> 40) & pairSlotMask;
  let slot = pairSlots + SLOT_BYTES * index;
  while (load<u32>(slot, SLOT_RANK) !== NO_MERGE && load<u64>(slot) !== pair) {
    index = (index + 1) & pairSlotMask;
    slot = pairSlots + SLOT_BYTES * index;
  }
  return slot;
}

/** Fills the hash table. Of two merges of one pair the later counts, as in Hugging Face's library. */
export function indexMerges(count: u32): void {
  for (let rank: u32 = 1; rank <= count; rank++) {
    const left = load<u32>(merges + MERGE_BYTES * (rank - 1));
    const right = load<u32>(merges + MERGE_BYTES * (rank - 1), RIGHT);
    const slot = slotOf(left, right);
    store<u64>(slot, (u64(left) << 32) | u64(right));
    store<u32>(slot, rank, SLOT_RANK);
  }
}

function itemAt(index: usize): u64 {
  return load<u64>(heap + 8 * index);
}

function push(item: u64): void {
  let index = heapSize++;
  for (; index > 0 && itemAt((index - 1) >> 1) > item; index = (index - 1) >> 1)
    store<u64>(heap + 8 * index, itemAt((index - 1) >> 1));
  store<u64>(heap + 8 * index, item);
}

function pop(): u64 {
  const least = itemAt(0);
  const last = itemAt(--heapSize);
  let index: usize = 0;
  for (let child: usize = 1; child < heapSize; child = 2 * index + 1) {
    child += usize(itemAt(child + 1) < itemAt(child));
    if (itemAt(child) >= last) break;
    store<u64>(heap + 8 * index, itemAt(child));
    index = child;
  }
  store<u64>(heap + 8 * index, last);
  return least;
}

/** Notes how a node merges with the next one, if it does. */
function offerPair(node: usize): void {
  const next = load<usize>(node, NEXT);
  const rank = next === 0 ? NO_MERGE : load<u32>(slotOf(load<u32>(node), load<u32>(next)), SLOT_RANK);
  store<u32>(node, rank, RANK);
  if (rank !== NO_MERGE) push((u64(rank) << 32) | u64(node));
}

/** Lays out a node for each byte, and gives where they end. */
function listBytes(word: usize, length: usize, nodes: usize): usize {
  let node = nodes;
  let previousId = -1;
  for (let at = word; at < word + length; at++) {
    const id = load<i32>(byteIds + 4 * usize(load<u8>(at)));
    if (id < 0 || (id === fusedId && id === previousId)) continue;
    store<i32>(node, id);
    store<usize>(node, node === nodes ? 0 : node - NODE_BYTES, PREVIOUS);
    store<usize>(node, node + NODE_BYTES, NEXT);
    node += NODE_BYTES;
    previousId = id;
  }
  if (node > nodes) store<usize>(node - NODE_BYTES, 0, NEXT);
  return node;
}

function mergeWithNext(node: usize, rank: u32): void {
  const merged = load<usize>(node, NEXT);
  const next = load<usize>(merged, NEXT);
  const previous = load<usize>(node, PREVIOUS);
  store<u32>(node, load<u32>(merges + MERGE_BYTES * (rank - 1), MERGED));
  store<usize>(node, next, NEXT);
  store<u32>(merged, NO_MERGE, RANK);
  if (next !== 0) store<usize>(next, node, PREVIOUS);
  if (previous !== 0) offerPair(previous);
  offerPair(node);
}

/** Writes a word's ids from `ids` on, and gives where they end. `nodes` has room for a node and two items for each byte. */
export function merge(word: usize, length: usize, nodes: usize, ids: usize): usize {
  heap = listBytes(word, length, nodes);
  heapSize = 0;
  if (heap === nodes) return ids;
  for (let node = nodes; node < heap; node += NODE_BYTES) offerPair(node);
  while (heapSize > 0) {
    const item = pop();
    const rank = u32(item >> 32);
    // An item is out of date if either of its pieces has since been merged with another.
    if (load<u32>(usize(item), RANK) === rank) mergeWithNext(usize(item), rank);
  }
  let end = ids;
  for (let node = nodes; node !== 0; node = load<usize>(node, NEXT)) {
    store<u32>(end, load<u32>(node));
    end += 4;
  }
  return end;
}
