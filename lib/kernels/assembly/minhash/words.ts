/** Words as 64-bit hashes, in two columns of halves. A word is a run of letters and digits, whatever its case and accents. */

/** For each code point, its plain form or one of the classes below. The caller fills an entry when it is first needed. */
export let forms: usize = 0;
const UNSEEN = 0;
const ACCENT = -2;
const UNSPACED = -3;

/** Where `hashWords` stopped, and the code point whose form it lacked there. */
export let stoppedAt: usize = 0;
export let unseen: u32 = 0;
/** How many words are complete. The word in hand lies just past them. */
export let words: u32 = 0;
let isInWord: u32 = 0;

const LOW_PRIME: u32 = 0x01000193;
const HIGH_PRIME: u32 = 0x5bd1e995;

export function beginText(lows: usize, highs: usize): void {
  words = 0;
  isInWord = 0;
  store<u32>(lows, 0);
  store<u32>(highs, 0);
}

/** Gives false if it stopped short for an unseen code point. Where a word ends cannot be predicted, so nothing branches on that. */
export function hashWords(start: usize, end: usize, lows: usize, highs: usize): bool {
  let place: usize = 4 * words;
  let low = load<u32>(lows + place);
  let high = load<u32>(highs + place);
  let wasLetter = isInWord;
  let at = start;
  while (at < end) {
    let codePoint = u32(load<u8>(at));
    let next = at + 1;
    if (codePoint >= 0xc0) {
      const following: u32 = codePoint < 0xe0 ? 1 : codePoint < 0xf0 ? 2 : 3;
      codePoint &= 0x3f >> following;
      for (const last = next + following; next < last; next++) codePoint = (codePoint << 6) | (load<u8>(next) & 0x3f);
    }
    const form = load<i32>(forms + 4 * codePoint);
    if (form === UNSEEN) {
      unseen = codePoint;
      break;
    }
    at = next;
    if (form === ACCENT) continue;
    const isLetter = u32(form > 0);
    store<u32>(lows + place, low);
    store<u32>(highs + place, high);
    place += 4 * (wasLetter & ~isLetter);
    low = ((low ^ form) * LOW_PRIME) & -isLetter;
    high = (((high ^ (high >> 15)) + form) * HIGH_PRIME) & -isLetter;
    wasLetter = isLetter;
    if (form !== UNSPACED) continue;
    store<u32>(lows + place, codePoint);
    store<u32>(highs + place, codePoint);
    place += 4;
  }
  store<u32>(lows + place, low);
  store<u32>(highs + place, high);
  stoppedAt = at;
  isInWord = wasLetter;
  words = u32(place / 4) + (at < end ? 0 : wasLetter);
  return at >= end;
}

function shifted(values: v128, bits: i32): v128 {
  return v128.xor(values, i32x4.shr_u(values, bits));
}

/** MurmurHash3's finaliser. */
function mixed(values: v128): v128 {
  const once = i32x4.mul(shifted(values, 16), i32x4.splat(0x85ebca6b));
  return shifted(i32x4.mul(shifted(once, 13), i32x4.splat(0xc2b2ae35)), 16);
}

/** Replaces each word by the run of `size` that it begins, four at a time. */
export function toNgrams(lows: usize, highs: usize, ngrams: usize, size: usize): void {
  const prime = i32x4.splat(HIGH_PRIME);
  for (let first: usize = 0; first < 4 * ngrams; first += 16) {
    let low = i32x4.splat(i32(size));
    let high = low;
    for (let word = first; word < first + 4 * size; word += 4) {
      low = i32x4.mul(i32x4.add(shifted(low, 15), v128.load(lows + word)), prime);
      high = i32x4.mul(i32x4.add(shifted(high, 13), v128.load(highs + word)), prime);
    }
    v128.store(lows + first, mixed(low));
    v128.store(highs + first, mixed(high));
  }
}
