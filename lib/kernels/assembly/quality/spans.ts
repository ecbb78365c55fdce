/** Hashes and lengths of spans of text, sixteen bytes at a time. Tokens, lines and n-grams are known by 64-bit hashes. */

export function mix(hash: u64, value: u64): u64 {
  const product = (hash ^ value) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 32);
}

function mixBytes(hash: u64, bytes: v128): u64 {
  return mix(mix(hash, i64x2.extract_lane(bytes, 0)), i64x2.extract_lane(bytes, 1));
}

/** As signed numbers, the bytes that continue a character are those below -64. */
function continuationsIn(bytes: v128): u32 {
  return popcnt(i8x16.bitmask(i8x16.lt_s(bytes, i8x16.splat(-64))));
}

/** Sixteen bytes, with zeros in place of those from `end` on. */
function bytesAt(at: usize, end: usize): v128 {
  const places = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.and(v128.load(at), i8x16.lt_s(places, i8x16.splat(i8(min(end - at, 16)))));
}

/** Most spans are words, so the first sixteen bytes are read outside the loop, here and in `countCharacters`. */
export function hashOf(start: usize, end: usize): u64 {
  let hash = mixBytes(u64(end - start) * 0xbf58476d1ce4e5b9, bytesAt(start, end));
  for (let at = start + 16; at < end; at += 16) hash = mixBytes(hash, bytesAt(at, end));
  return hash;
}

export function countCharacters(start: usize, end: usize): u32 {
  let characters = u32(end - start) - continuationsIn(bytesAt(start, end));
  for (let at = start + 16; at < end; at += 16) characters -= continuationsIn(bytesAt(at, end));
  return characters;
}

/** The first place of a byte, or else `end`. */
export function find(byte: u8, start: usize, end: usize): usize {
  for (let at = start; at < end; at += 16) {
    const matches = i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(byte)));
    if (matches !== 0) return min(at + ctz(matches), end);
  }
  return end;
}

/** A power of two that is at least twice the items, and at most four times, less one. */
export function slotMaskFor(items: u32): u32 {
  return u32.MAX_VALUE >> clz(2 * items + 1);
}
