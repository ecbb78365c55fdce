import { windowsCharacterFor } from './code-pages.js';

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
  ['joiner', /[’´–—…·•\u00ad\ufeff\u200b-\u200f\p{Z}\u3001-\u301f\uff01-\uff0f\uff1a-\uff1f،؛؟।॥]/u],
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
  // Everyday letters of Azerbaijani and of many African languages.
  [0, /[ƁɓƆɔƉɖƊɗƏəƐɛƔɣƗɨƘƙƝɲƲʋƳƴɄʉʻʼ]/],
  // Phonetic and historic letters, and scripts that a capital and a quotation mark would spell by chance.
  [1, /[\u0180-\u019f\u01a2-\u01ae\u01b1-\u0217\u021c-\u02ff\u0370-\u0385\u03cf-\u03ff\u0460-\u048f\u0700-\u08ff]/],
];
const AFTER_WORD = /[“”’«»‹›…–—®™•\u00a0]/;
const MATHEMATICAL = /[\p{Sm}\p{sc=Greek}µ]/u;
const PUNCTUATION_STARTS = ['â€', 'â†', 'вЂ', '‚Ä', 'ΓÇ'];

const characters = new Map<string, Character>();

function characterOf(text: string): Character {
  let character = characters.get(text);
  if (character) return character;
  // Such a control is often the punctuation of Windows-1252 read as Latin-1, so it meets its neighbours as that does.
  const punctuation = text >= '\x80' && text <= '\x9f' ? windowsCharacterFor(text) : text;
  if (punctuation !== text) return { ...characterOf(punctuation), rarity: 2 };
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

/** What the first bytes of accented letters and of punctuation become in each code page, and writing has no use for. */
function isTelltale(before: Character, first: Character, second: Character): boolean {
  switch (first.text) {
    case 'Ã':
    case 'Â':
    case 'Ă':
      // A lone "Ã" was "à", and a "Â" right after a digit or a stop was a no-break space.
      if (second.text === ' ') return first.text === 'Ã' ? !before.isLetter : !before.isLetter && before.text !== ' ';
      // A word in capitals may end in these letters, as in "IRMÃ»", and Romanian goes on after them.
      if (before.kind === 'upper' && (second.kind === 'upper' || AFTER_WORD.test(second.text))) return false;
      return !second.isAscii && !(first.text === 'Ă' && second.isLetter);
    case 'Å':
      return !before.isLetter && second.text === '’';
    case '√':
    case '¬':
      return !second.isAscii && !MATHEMATICAL.test(second.text);
    case '├':
    case '┬':
      return !second.isAscii && second.kind !== 'box';
    default:
      return PUNCTUATION_STARTS.includes(first.text + second.text);
  }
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
    if (!before.isLetter) return first.kind === 'suffix' && before.kind === 'quote' ? 2 : 0;
    if (first.text === '…') return second.isAscii ? 0 : 1.5;
    return first.kind === 'quote' || first.kind === 'suffix' ? 2 : 0;
  }
  if (before.isLetter && first.kind === 'quote' && second.kind === 'opener') return 2;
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
