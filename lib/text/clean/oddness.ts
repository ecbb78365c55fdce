/**
 * How unlike writing a text is, in points. It knows no language, only how characters of each kind meet: a capital
 * does not follow a small letter, a word keeps to one alphabet, and a sign such as © does not sit inside one.
 */

type Kind =
  'lower' | 'upper' | 'caseless' | 'mark' | 'plain' | 'joiner' | 'quote' | 'opener' | 'suffix' | 'box' | 'symbol';

interface Character {
  readonly text: string;
  readonly kind: Kind;
  readonly isLetter: boolean;
  readonly isAscii: boolean;
  /** Its index in `SCRIPTS`, or -1. */
  readonly script: number;
  /** The points that it costs wherever it stands. */
  readonly rarity: number;
}

/** The first pattern that matches gives the kind. */
const KINDS: readonly [Kind, RegExp][] = [
  ['joiner', /[’´–—…·•\u00ad\u200b-\u200f\p{Z}\u3001-\u301f\uff01-\uff0f\uff1a-\uff1f،؛؟।॥]/u],
  ['quote', /[“”‘«»‹›]/],
  ['opener', /[„‚¿¡]/],
  ['suffix', /[®™°¹²³ºª†]/],
  ['box', /[\u2500-\u259f]/],
  ['symbol', /[ƒµˆˇ]/],
  ['lower', /\p{Ll}/u],
  ['upper', /\p{Lu}/u],
  ['caseless', /\p{L}/u],
  ['mark', /\p{M}/u],
  ['plain', /[\0-\x7f\ufffd\p{Nd}]/u],
];
const SCRIPTS = [
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}]/u,
  ...['Latin', 'Cyrillic', 'Greek', 'Arabic', 'Hebrew', 'Armenian'].map((name) => new RegExp(`\\p{sc=${name}}`, 'u')),
  /[^\p{sc=Common}\p{sc=Inherited}]/u,
];
const EAST_ASIAN = 0;
const RARITIES: readonly [number, RegExp][] = [
  [4, /[\x80-\x9f\p{Cn}\p{Co}]/u],
  // Phonetic and historic letters, and scripts that a capital and a quotation mark would spell by chance.
  [1, /[\u0180-\u019f\u01a2-\u01ae\u01b1-\u0217\u021c-\u02ff\u0370-\u0385\u03cf-\u03ff\u0460-\u048f\u0700-\u08ff]/],
];

const characters = new Map<string, Character>();

function characterOf(text: string): Character {
  let character = characters.get(text);
  if (character) return character;
  const kind = KINDS.find(([, pattern]) => pattern.test(text))?.[0] ?? 'symbol';
  character = {
    text,
    kind,
    isLetter: kind === 'lower' || kind === 'upper' || kind === 'caseless',
    isAscii: text < '\x80',
    script: SCRIPTS.findIndex((pattern) => pattern.test(text)),
    rarity: RARITIES.find(([, pattern]) => pattern.test(text))?.[0] ?? 0,
  };
  if (text.length === 1) characters.set(text, character);
  return character;
}

function pointsOfLetters(before: Character, first: Character, second: Character): number {
  if (first.script !== second.script && first.script >= 0 && second.script >= 0)
    return first.script === EAST_ASIAN || second.script === EAST_ASIAN ? 0.5 : 2;
  if (first.kind === 'lower' && second.kind === 'upper') return second.isAscii ? 1 : 2;
  return before.kind === 'upper' && first.kind === 'upper' && second.kind === 'lower' ? 0.5 : 0;
}

/** These two start most misread letters. Before another character beyond ASCII they are sound only as in "IRMÃ»". */
function isTelltale(before: Character, first: Character, second: Character): boolean {
  if (first.text !== 'Ã' && first.text !== 'Â') return false;
  if (second.isAscii) return second.text === ' ' && !before.isLetter && first.text === 'Ã';
  return before.kind !== 'upper' || (second.isLetter && second.kind !== 'upper');
}

function pointsOfPair(before: Character, first: Character, second: Character): number {
  if (first.isAscii && second.isAscii) return 0;
  if (isTelltale(before, first, second)) return 3;
  if (first.isLetter && second.isLetter) return pointsOfLetters(before, first, second);
  if (second.kind === 'mark') {
    const hasBase = first.kind === 'mark' || (first.isLetter && (second.script < 0 || second.script === first.script));
    return hasBase || first.kind === 'symbol' ? 0 : 2;
  }
  if (first.isLetter) {
    if (first.script === EAST_ASIAN) return 0;
    return second.kind === 'symbol' || second.kind === 'opener' || second.kind === 'box' ? 2 : 0;
  }
  if (second.isLetter) {
    if (second.script === EAST_ASIAN) return 0;
    if (first.kind === 'symbol' || first.kind === 'box') return 1;
    if (!before.isLetter) return 0;
    if (first.kind === 'joiner') return before.isAscii || second.isAscii || first.text <= '’' ? 0 : 0.5;
    return first.kind === 'quote' || first.kind === 'suffix' ? 2 : 0;
  }
  if (first.isAscii || second.isAscii || first.text === second.text) return 0;
  return first.kind === 'symbol' || second.kind === 'symbol' ? 1 : 0;
}

export function oddnessOf(text: string): number {
  let before = characterOf(' ');
  let first = before;
  let points = 0;
  for (const one of text) {
    const second = characterOf(one);
    points += second.rarity + pointsOfPair(before, first, second);
    before = first;
    first = second;
  }
  return points;
}
