/** Unescapes the text of a dump's page, sixteen bytes at a time. lib/formats/mediawiki/page-text.ts drives it. */

export let lineFeeds: u32 = 0;

const LINE_FEED: u8 = 0x0a;
const TAB: u8 = 0x09;
const SPACE: u8 = 0x20;
const QUOTE: u8 = 0x22;
const AMPERSAND: u8 = 0x26;
const SEMICOLON: u8 = 0x3b;
const LESS: u8 = 0x3c;
const GREATER: u8 = 0x3e;
/** U+FFFE and U+FFFF, which XML forbids, begin with these two. */
const LAST_LEAD: u8 = 0xef;
const LAST_TRAIL: u8 = 0xbf;
/** The four bytes of `&lt;`, `&gt;`, `amp;` and `quot`, as little-endian words. */
const LT: u32 = 0x3b746c26;
const GT: u32 = 0x3b746726;
const AMP: u32 = 0x3b706d61;
const QUOT: u32 = 0x746f7571;

function equalTo(bytes: v128, byte: u8): v128 {
  return i8x16.eq(bytes, i8x16.splat(byte));
}

/** How many of these bytes come before the first that needs a closer look. */
function plainBytes(bytes: v128): usize {
  const markup = v128.or(equalTo(bytes, AMPERSAND), equalTo(bytes, GREATER));
  const rare = v128.or(i8x16.lt_u(bytes, i8x16.splat(SPACE)), equalTo(bytes, LAST_LEAD));
  return ctz(i8x16.bitmask(v128.or(markup, rare)) | 0x10000);
}

/** Gives the length of what it wrote, or -1 if an XML parser must look at the text. A zero byte must follow `end`. */
export function unescapeText(start: usize, end: usize, output: usize): i32 {
  let at = start;
  let to = output;
  lineFeeds = 0;
  while (true) {
    const bytes = v128.load(at);
    const plain = plainBytes(bytes);
    v128.store(to, bytes);
    at += plain;
    to += plain;
    if (plain === 16) continue;
    if (at === end) return i32(to - output);
    let byte = load<u8>(at);
    if (byte === AMPERSAND) {
      const word = load<u32>(at);
      const name = load<u32>(at, 1);
      if (word === LT || word === GT) {
        byte = word === LT ? LESS : GREATER;
        at += 3;
      } else if (name === AMP) {
        at += 4;
      } else if (name === QUOT && load<u8>(at, 5) === SEMICOLON) {
        byte = QUOTE;
        at += 5;
      } else {
        return -1;
      }
    } else if (byte === LINE_FEED) {
      lineFeeds++;
    } else if (byte === LAST_LEAD) {
      if (at + 1 === end || load<u8>(at, 1) === LAST_TRAIL) return -1;
    } else if (byte !== TAB) {
      return -1;
    }
    store<u8>(to++, byte);
    at++;
  }
}
