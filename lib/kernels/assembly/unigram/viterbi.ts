import { endsKey, leadsTo, offsetOf, unitAt, valueIn } from './trie';

/** A trie from pieces to their ids, and each one's score as a double. */
export let pieces: usize = 0;
export let scores: usize = 0;
export let unknown: i32 = 0;
export let unknownScore: f64 = 0;

/** For each end within the word, the lattice has the best score, its last piece and where that piece starts. */
export const NODE_BYTES: usize = 16;
const PIECE: usize = 8;
const START: usize = 12;

function characterLength(leadByte: u32): usize {
  return leadByte < 0xc0 ? 1 : clz(~leadByte << 24);
}

function offer(node: usize, start: usize, id: i32, score: f64): void {
  if (score <= load<f64>(node)) return;
  store<f64>(node, score);
  store<i32>(node, id, PIECE);
  store<usize>(node, start, START);
}

function fillLattice(word: usize, length: usize, lattice: usize): void {
  store<f64>(lattice, 0);
  for (let at: usize = 1; at <= length; at++) {
    // Scores that overflow lead nowhere, and must still leave a path.
    store<f64>(lattice + NODE_BYTES * at, f64.NEGATIVE_INFINITY);
    store<i32>(lattice + NODE_BYTES * at, unknown, PIECE);
    store<usize>(lattice + NODE_BYTES * at, 0, START);
  }
  const root = offsetOf(unitAt(pieces, 0));
  for (let from: usize = 0; from < length; ) {
    const characterEnd = min(length, from + characterLength(load<u8>(word + from)));
    const before = load<f64>(lattice + NODE_BYTES * from);
    let isKnown = false;
    for (let at = from, base = root; at < length; ) {
      const byte = u32(load<u8>(word + at++));
      const unit = unitAt(pieces, base ^ byte);
      if (!leadsTo(unit, byte)) break;
      base ^= byte ^ offsetOf(unit);
      if (!endsKey(unit)) continue;
      const id = valueIn(unitAt(pieces, base));
      offer(lattice + NODE_BYTES * at, from, id, before + load<f64>(scores + 8 * id));
      if (at === characterEnd) isKnown = true;
    }
    if (!isKnown) offer(lattice + NODE_BYTES * characterEnd, from, unknown, before + unknownScore);
    from = characterEnd;
  }
}

/** Writes a word's likeliest pieces from `ids` on, with one <unk> for a run of them, and gives where they end. */
export function segment(word: usize, length: usize, lattice: usize, ids: usize): usize {
  fillLattice(word, length, lattice);
  let end = ids;
  for (let at = length, later = -1; at > 0; at = load<usize>(lattice + NODE_BYTES * at, START)) {
    const id = load<i32>(lattice + NODE_BYTES * at, PIECE);
    store<i32>(end, id);
    if (id !== later || id !== unknown) end += 4;
    later = id;
  }
  for (let left = ids, right = end - 4; left < right; left += 4, right -= 4) {
    const id = load<i32>(left);
    store<i32>(left, load<i32>(right));
    store<i32>(right, id);
  }
  return end;
}
