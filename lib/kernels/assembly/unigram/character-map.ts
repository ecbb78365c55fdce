import { endsKey, leadsTo, offsetOf, unitAt, valueIn } from './trie';

/** SentencePiece's normaliser: a trie of rules, and replacements that each end in NUL. The longest rule wins. */

export let rules: usize = 0;
export let replacements: usize = 0;
/** The map comes from a user's file, so every place that it names is checked against these. */
export let ruleUnits: u32 = 0;
export let replacementBytes: u32 = 0;

/** Writes the normal form of some UTF-8 at `output`. Gives its length, or -1 if that would pass `room`. */
export function normalise(start: usize, length: usize, output: usize, room: i32): i32 {
  const end = start + length;
  const root = offsetOf(unitAt(rules, 0));
  let written = 0;
  for (let at = start; at < end; ) {
    let ruleEnd: usize = 0;
    let replacement: u32 = 0;
    for (let next = at, base = root; next < end; next++) {
      const byte = u32(load<u8>(next));
      if ((base ^ byte) >= ruleUnits) break;
      const unit = unitAt(rules, base ^ byte);
      if (!leadsTo(unit, byte)) break;
      base ^= byte ^ offsetOf(unit);
      if (!endsKey(unit) || base >= ruleUnits) continue;
      ruleEnd = next + 1;
      replacement = valueIn(unitAt(rules, base));
    }
    if (ruleEnd === 0) {
      if (written === room) return -1;
      store<u8>(output + written++, load<u8>(at++));
      continue;
    }
    for (; replacement < replacementBytes && load<u8>(replacements + replacement) !== 0; replacement++) {
      if (written === room) return -1;
      store<u8>(output + written++, load<u8>(replacements + replacement));
    }
    at = ruleEnd;
  }
  return written;
}
