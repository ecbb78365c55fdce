/** Reads the units of a double-array trie, whose layout lib/text/tokenizer/trie.ts describes. */

const IS_VALUE: u32 = 1 << 31;
const ENDS_KEY: u32 = 1 << 8;
const IS_FAR: u32 = 1 << 9;

export function unitAt(units: usize, index: u32): u32 {
  return load<u32>(units + 4 * index);
}

export function leadsTo(unit: u32, byte: u32): bool {
  return (unit & (IS_VALUE | 0xff)) === byte;
}

export function endsKey(unit: u32): bool {
  return (unit & ENDS_KEY) !== 0;
}

export function offsetOf(unit: u32): u32 {
  return (unit >> 10) << ((unit & IS_FAR) >> 6);
}

export function valueIn(unit: u32): u32 {
  return unit & ~IS_VALUE;
}
