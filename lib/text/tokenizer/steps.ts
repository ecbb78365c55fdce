import * as library from '@huggingface/tokenizers';
import { DataError } from '../../messages/errors.js';
import { CharacterMap } from './character-map.js';
import type { Step } from './description.js';
import { BYTE_LEVEL_ALPHABET } from './word-starts.js';

/**
 * The normalizers and pre-tokenizers of a tokenizer.json, as Hugging Face's Rust library runs them. Its JavaScript
 * library has other ideas of a space, a letter and a digit, and so gives other ids. A step that is not here is refused.
 */

type Normalizer = (text: string) => string;
/** `isFirst` says that the text is the start of all that is encoded. */
type PreTokenizer = (text: string, isFirst: boolean) => string[];

/** These two translate patterns from Oniguruma's dialect. The package exports them without their types. */
const { ReplaceNormalizer, SplitPreTokenizer } = library as unknown as {
  ReplaceNormalizer: new (step: Step) => { normalize: Normalizer };
  SplitPreTokenizer: new (step: Step) => { pattern: RegExp | null };
};

const SPACE = /\p{White_Space}/gu;
const PUNCTUATION = /[\p{P}!-/:-@[-`{-~]/gu;
const NOT_WORDS = /[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}\p{White_Space}]+/gu;
const BYTE_LEVEL_WORDS =
  /'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\p{White_Space}\p{L}\p{N}]+|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+/gu;
const NMT_SPACE = /[\t\n\f\r\u1680\u200b-\u200f\u2028\u2029\u2581\ufeff\ufffd]/gu;
const NMT_CONTROL = /(?![\0\x80-\x8e\x90-\x9e])\p{Cc}/gu;
const BERT_CONTROL = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\ufffd]/gu;
const BERT_CHINESE =
  /[\u4e00-\u9fff\u3400-\u4dbf\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;

export function refuse(type: string): never {
  throw new DataError(`its step ${type} is not supported, since affinage could not give Hugging Face's ids for it`);
}

/** Letter by letter, so that a final sigma is like any other. */
function lowerCase(text: string): string {
  return text.replaceAll('Σ', 'σ').toLowerCase();
}

function bertNormalizer({ clean_text, handle_chinese_chars, strip_accents, lowercase }: Step): Normalizer {
  return (given) => {
    let text = clean_text ? given.replace(BERT_CONTROL, '').replace(SPACE, ' ') : given;
    if (handle_chinese_chars) text = text.replace(BERT_CHINESE, ' $& ');
    if (strip_accents ?? lowercase) text = text.normalize('NFD').replace(/\p{Mn}/gu, '');
    return lowercase ? lowerCase(text) : text;
  };
}

function strip(text: string, left: unknown, right: unknown): string {
  let [start, end] = [0, text.length];
  const isSpaceAt = (at: number): boolean => /\p{White_Space}/u.test(text[at]);
  while (left && start < end && isSpaceAt(start)) start++;
  while (right && end > start && isSpaceAt(end - 1)) end--;
  return text.slice(start, end);
}

function spellBytes(text: string): string {
  return Array.from(Buffer.from(text), (byte) => BYTE_LEVEL_ALPHABET[byte]).join('');
}

function precompiledNormalizer(base64: string): Normalizer {
  const normalise = new CharacterMap(Buffer.from(base64, 'base64')).normaliser();
  return (text) => Buffer.from(normalise(Buffer.from(text))).toString();
}

export function normalizerOf(step: Step): Normalizer {
  const { type } = step;
  if (['NFC', 'NFD', 'NFKC', 'NFKD'].includes(type)) return (text) => text.normalize(type);
  if (type === 'Lowercase') return lowerCase;
  if (type === 'StripAccents') return (text) => text.replace(/\p{M}/gu, '');
  if (type === 'Strip') return (text) => strip(text, step.strip_left, step.strip_right);
  if (type === 'Prepend') return (text) => text && `${step.prepend}${text}`;
  if (type === 'ByteLevel') return spellBytes;
  if (type === 'Nmt') return (text) => text.replace(NMT_SPACE, ' ').replace(NMT_CONTROL, '');
  if (type === 'BertNormalizer') return bertNormalizer(step);
  if (type === 'Precompiled') return precompiledNormalizer(String(step.precompiled_charsmap ?? ''));
  if (type === 'Replace') {
    const replacer = new ReplaceNormalizer(step);
    return (text) => replacer.normalize(text);
  }
  if (type !== 'Sequence') refuse(type);
  const normalizers = (step.normalizers as Step[]).map(normalizerOf);
  return (text) => normalizers.reduce((normal, normalize) => normalize(normal), text);
}

/** Cuts at the matches of a pattern. `behavior` says what becomes of them, and `invert` swaps them with the rest. */
function splitter(pattern: RegExp, behavior: unknown = 'Isolated', invert: unknown = false): PreTokenizer {
  return (text) => {
    const words: string[] = [];
    let wasMatch: boolean | undefined;
    const add = (part: string, isFound: boolean): void => {
      if (part === '') return;
      const isMatch = isFound !== invert;
      const joins =
        (behavior === 'MergedWithPrevious' && isMatch && wasMatch === false) ||
        (behavior === 'MergedWithNext' && !isMatch && wasMatch) ||
        (behavior === 'Contiguous' && isMatch === wasMatch);
      if (joins) words[words.length - 1] += part;
      else if (!(isMatch && behavior === 'Removed')) words.push(part);
      wasMatch = isMatch;
    };
    let end = 0;
    for (const { 0: found, index } of text.matchAll(pattern)) {
      add(text.slice(end, index), false);
      add(found, true);
      end = index + found.length;
    }
    add(text.slice(end), false);
    return words;
  };
}

/** A pattern for one character, which may have a meaning of its own in a pattern. */
function matching(character: string): RegExp {
  return new RegExp(`\\u{${character.codePointAt(0)?.toString(16)}}`, 'gu');
}

function inSequence(steps: readonly PreTokenizer[]): PreTokenizer {
  return (text, isFirst) =>
    steps.reduce((words, step) => words.flatMap((word, at) => step(word, isFirst && at === 0)), [text]);
}

function byteLevelWords({ add_prefix_space, use_regex = true }: Step): PreTokenizer {
  return (given) => {
    const text = add_prefix_space && !given.startsWith(' ') ? ` ${given}` : given;
    return use_regex ? (text.match(BYTE_LEVEL_WORDS) ?? []) : [text];
  };
}

function metaspace({ replacement, add_prefix_space, prepend_scheme = 'always', split = true }: Step): PreTokenizer {
  const mark = String(replacement);
  const scheme = add_prefix_space === false ? 'never' : prepend_scheme;
  const beforeEachMark = splitter(matching(mark), 'MergedWithNext');
  return (given, isFirst) => {
    const text = given.replaceAll(' ', mark);
    const isMarked = !text.startsWith(mark) && (scheme === 'always' || (scheme === 'first' && isFirst));
    const marked = isMarked ? mark + text : text;
    return split ? beforeEachMark(marked, isFirst) : [marked];
  };
}

export function preTokenizerOf(step: Step): PreTokenizer {
  const { type } = step;
  const atSpaces = splitter(SPACE, 'Removed');
  if (type === 'WhitespaceSplit') return atSpaces;
  if (type === 'Whitespace') return inSequence([atSpaces, splitter(NOT_WORDS)]);
  if (type === 'BertPreTokenizer') return inSequence([atSpaces, splitter(PUNCTUATION)]);
  if (type === 'Punctuation') return splitter(PUNCTUATION, step.behavior);
  if (type === 'Digits') return splitter(/\p{N}/gu, step.individual_digits ? 'Isolated' : 'Contiguous');
  if (type === 'ByteLevel') return inSequence([byteLevelWords(step), (word) => [spellBytes(word)]]);
  if (type === 'CharDelimiterSplit') return splitter(matching(String(step.delimiter)), 'Removed');
  if (type === 'FixedLength') return splitter(new RegExp(`.{1,${Number(step.length ?? 5)}}`, 'gsu'));
  if (type === 'Metaspace') return metaspace(step);
  if (type === 'Sequence') return inSequence((step.pretokenizers as Step[]).map(preTokenizerOf));
  const pattern = type === 'Split' && new SplitPreTokenizer({ ...step, invert: true }).pattern;
  return pattern ? splitter(pattern, step.behavior, step.invert) : refuse(type);
}

/** The words of some steps that end in ByteLevel, before that spells their bytes as letters. */
export function unspeltWordsOf(steps: readonly Step[]): PreTokenizer {
  return inSequence(steps.map((step) => (step.type === 'ByteLevel' ? byteLevelWords(step) : preTokenizerOf(step))));
}
