const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;

function sortByDigit(order: Int32Array, sorted: Int32Array, keys: Uint32Array, shift: number): void {
  const starts = new Int32Array(DIGITS + 1);
  for (let row = 0; row < keys.length; row++) starts[((keys[row] >>> shift) & (DIGITS - 1)) + 1]++;
  for (let digit = 0; digit < DIGITS; digit++) starts[digit + 1] += starts[digit];
  for (let at = 0; at < order.length; at++) sorted[starts[(keys[order[at]] >>> shift) & (DIGITS - 1)]++] = order[at];
}

/** Row numbers in ascending order of the first column, then of the next. Ties keep their order (a radix sort). */
export function sortedOrder(...columns: Uint32Array[]): Int32Array {
  let order = new Int32Array(columns[0].length);
  let spare = new Int32Array(order.length);
  for (let row = 0; row < order.length; row++) order[row] = row;
  for (const keys of columns.toReversed()) {
    let usedBits = 0;
    for (let row = 0; row < keys.length; row++) usedBits |= keys[row];
    for (let shift = 0; shift < 32 && usedBits >>> shift !== 0; shift += DIGIT_BITS) {
      sortByDigit(order, spare, keys, shift);
      [order, spare] = [spare, order];
    }
  }
  return order;
}
