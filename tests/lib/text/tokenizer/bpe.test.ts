import fc from 'fast-check';
import { Tokenizer as Oracle } from 'tokenizers';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { scannerOf } from '../../../../lib/text/tokenizer/bpe/patterns.js';
import { readTokenizer } from '../../../../lib/text/tokenizer/index.js';
import { BYTE_LEVEL_ALPHABET } from '../../../../lib/text/tokenizer/word-starts.js';
import { byteLevel, byteLevelJson, fileOf } from '../../../support/tokenizers.js';

const FRAGMENTS = [
  ..."aabsStTdDmé    \n\n\r\t''.!112٣²中𠀀😀ſ\u0301\u0085\u00a0\u3000\ufeff\0\u{e0041}",
  ...["'s", "'re", "'VE", "'ll", "'Ll", "'ſ", '  ', '<a>', '<b>', '<c>', 'e\u0301', '1234', 'a'.repeat(27)],
];
const anyText = fc.string({ unit: fc.constantFrom(...FRAGMENTS), maxLength: 14 });

const gpt4 = (digits: string) =>
  String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const split = (Regex: string, behavior = 'Isolated', invert = false) => [
  { type: 'Split', pattern: { Regex }, behavior, invert },
  byteLevel({ use_regex: false }),
];
const digits = (individual_digits: boolean) => [{ type: 'Digits', individual_digits }, byteLevel()];

const SCANNED = [
  [byteLevel()],
  [byteLevel({ add_prefix_space: true })],
  digits(true),
  split(gpt4(String.raw`\p{N}{1,3}`)),
  split(gpt4(String.raw`\p{N}{1,3}`), 'Removed', true),
  split(gpt4(String.raw`\p{N}`)),
];
const CUT_BY_STEPS = [
  digits(false),
  split(String.raw` ?\p{Lu}*\p{Ll}+|\s+`),
  [byteLevel({ use_regex: false })],
  [{ type: 'Punctuation', behavior: 'Contiguous' }, byteLevel({ add_prefix_space: true })],
];
const ADDED = [
  { content: '  ', normalized: true },
  { content: '   ', normalized: true },
  { content: 'e\u0301a', normalized: true },
  { content: '<a>', lstrip: true },
  { content: '<b>', single_word: true },
  { content: '<c>', rstrip: true, normalized: true },
];

const spell = (text: string) => Array.from(Buffer.from(text), (byte) => BYTE_LEVEL_ALPHABET[byte]).join('');
const letters = [...new Set(spell(FRAGMENTS.join('')))];

/** Every pair of bytes merges, in a shuffled order, so that a word cut elsewhere gives other ids. Longer merges join in. */
function someMerges(seed: number) {
  const pairs = letters.flatMap((left) => letters.map((right) => [left, right]));
  const short = [...spell("a '1\n"), ...['aa', '  ', '\n\n', '12', "'s", ' a', 'aaaa'].map(spell)];
  const longer = short.flatMap((left) => short.map((right) => [left, right]));
  const all = [...pairs, ...longer.filter((pair) => pair.join('').length > 2)];
  return fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), { seed, numRuns: 1 })[0];
}

const load = (json: string) => readTokenizer(fileOf('tokenizer.json', json));

async function assertAgree(json: string, texts: string[]) {
  const ours = await load(json);
  const expected = await Oracle.fromString(json).encodeBatch(texts, { addSpecialTokens: false });
  const wrong = texts.find((text, index) => String(ours.encode(text)) !== String(expected[index].getIds()));
  assert.is(wrong, undefined, `${JSON.stringify(wrong?.slice(0, 200))} with ${json.slice(0, 1500)}`);
}

test('every pre-tokenizer gives the ids of the Rust library, with and without NFC, added tokens and ignore_merges', async () => {
  assert.equal([SCANNED.every(scannerOf), CUT_BY_STEPS.some(scannerOf)], [true, false]);
  for (const [seed, steps] of [...SCANNED, ...CUT_BY_STEPS].entries()) {
    const texts = fc.sample(anyText, { seed, numRuns: 200 });
    const merges = someMerges(seed);
    await assertAgree(byteLevelJson({ steps, merges }), texts);
    const pieces = [' aaa', "'re", '123', 'abs'].map(spell);
    const more = { normalizer: { type: 'NFC' }, added: ADDED, pieces, model: { ignore_merges: true } };
    await assertAgree(byteLevelJson({ steps, merges, ...more }), texts);
  }
});

test('a byte that the vocabulary lacks is left out, or becomes its unknown token', async () => {
  const texts = fc.sample(anyText, { seed: 1, numRuns: 100 });
  for (const model of [{}, { unk_token: '?' }, { unk_token: '?', fuse_unk: true }])
    await assertAgree(byteLevelJson({ merges: [['s', 't']], without: [...spell('a\0')], model }), texts);
});

test('texts and words that are longer than the work area give the same ids, up to the limit', async () => {
  const json = byteLevelJson({ merges: someMerges(1) });
  const text = fc.sample(anyText, { seed: 1, numRuns: 4000 }).join('');
  await assertAgree(json, [`${text}${'ab'.repeat(20_000)} ${'a'.repeat(70_001)}.`]);
  const tokenizer = await load(json);
  assert.throws(() => tokenizer.encode('a'.repeat(4_000_001)), /a word of 4 MB at most/);
});

test('text that spells a special token stays text, even where merges or ignore_merges lead to it', async () => {
  const added = [{ content: 'ab', special: true }];
  const tokenizer = await load(byteLevelJson({ merges: [['a', 'b']], added, model: { ignore_merges: true } }));
  assert.equal(tokenizer.encode('ab'), [0x61, 0x62]);
});

test('a merge of a piece that the vocabulary lacks is refused with its place', async () => {
  const error = await load(byteLevelJson({ model: { merges: ['a b'] } })).catch((thrown) => thrown);
  assert.is(error.message, 'tokenizer.json: at "model.merges.0", the piece "ab" is not in its vocabulary');
});

test.run();
