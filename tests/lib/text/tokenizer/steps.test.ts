import fc from 'fast-check';
import { Tokenizer as Oracle } from 'tokenizers';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readTokenizer } from '../../../../lib/text/tokenizer/index.js';
import { BYTE_LEVEL_ALPHABET } from '../../../../lib/text/tokenizer/word-starts.js';
import { prose } from '../../../support/prose.js';
import { byteLevel, fileOf, trainedJson } from '../../../support/tokenizers.js';

const FRAGMENTS = [..."aab  é,.'s1٣²_-ΟΣİ中𠀀😀€\t\u0085\ufeff\u00a0\u200d\u0301\u001f▁ก", ' ', "'s", 'ab', '12', '!?'];
const texts = fc.sample(fc.string({ unit: fc.constantFrom(...FRAGMENTS), maxLength: 12 }), { seed: 1, numRuns: 250 });
const letters = [...new Set([...FRAGMENTS.join(''), ...'eiοσς2\u0307'])].filter((letter) => letter !== '€');

const idsOf = (pieces: string[]) => Object.fromEntries([...new Set(pieces)].map((piece, id) => [piece, id]));
/** Every pair of the first letters merges, so that a word cut elsewhere gives other ids. */
function bpe(alphabet: readonly string[], merged: readonly string[], more = {}) {
  const merges = merged.flatMap((left) => merged.map((right) => [left, right]));
  const vocab = idsOf(['<unk>', ...alphabet, ...merges.map((pair) => pair.join(''))]);
  return { type: 'BPE', vocab, merges, unk_token: '<unk>', ...more };
}
const bytes = [...new Set(Buffer.from(FRAGMENTS.join('')))].map((byte) => BYTE_LEVEL_ALPHABET[byte]);
const byteModel = bpe(BYTE_LEVEL_ALPHABET, bytes);
const letterModel = bpe(letters, letters);
const fallback = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
const wordPiece = {
  ...{ type: 'WordPiece', unk_token: '<unk>', continuing_subword_prefix: '##', max_input_chars_per_word: 100 },
  vocab: idsOf(['<unk>', ...letters, ...letters.map((letter) => `##${letter}`)]),
};
const split = (Regex: string, behavior: string, invert = false) => ({
  type: 'Split',
  pattern: { Regex },
  behavior,
  invert,
});
const metaspace = { type: 'Metaspace', replacement: '▁', prepend_scheme: 'first', split: true };
const bert = (lowercase: boolean) => ({
  type: 'BertNormalizer',
  clean_text: true,
  handle_chinese_chars: true,
  strip_accents: null,
  lowercase,
});
const behaviors = ['Removed', 'Isolated', 'MergedWithPrevious', 'MergedWithNext', 'Contiguous'];

const LAYOUTS = [
  [null, byteLevel(), byteModel],
  [{ type: 'NFC' }, byteLevel({ add_prefix_space: true }), byteModel],
  [
    null,
    { type: 'Sequence', pretokenizers: [split('\\p{N}{1,3}|\\s+', 'Isolated'), byteLevel({ use_regex: false })] },
    byteModel,
  ],
  [bert(true), { type: 'BertPreTokenizer' }, wordPiece],
  [bert(false), { type: 'BertPreTokenizer' }, wordPiece],
  [{ type: 'Lowercase' }, { type: 'Whitespace' }, letterModel],
  [{ type: 'Strip', strip_left: true, strip_right: true }, { ...metaspace, prepend_scheme: 'always' }, letterModel],
  [null, metaspace, letterModel],
  [null, null, { ...letterModel, unk_token: null }],
  [{ type: 'Nmt' }, { type: 'CharDelimiterSplit', delimiter: '.' }, letterModel],
  [{ type: 'ByteLevel' }, { type: 'FixedLength', length: 3 }, byteModel],
  [null, { type: 'Whitespace' }, { type: 'WordLevel', vocab: letterModel.vocab, unk_token: '<unk>' }],
  [
    { type: 'Prepend', prepend: '▁' },
    null,
    bpe([...letters, ...fallback], letters, { byte_fallback: true, fuse_unk: true }),
  ],
  [
    { type: 'Sequence', normalizers: [{ type: 'NFKD' }, { type: 'StripAccents' }] },
    { type: 'WhitespaceSplit' },
    letterModel,
  ],
  ...[true, false].map((individual_digits) => [null, { type: 'Digits', individual_digits }, letterModel]),
  ...behaviors.map((behavior) => [null, { type: 'Punctuation', behavior }, letterModel]),
  ...behaviors.map((behavior) => [null, split('\\s', behavior, true), letterModel]),
];

const load = (description: object) => readTokenizer(fileOf('tokenizer.json', JSON.stringify(description)));

test('each normalizer, pre-tokenizer and model gives the ids of the Rust library', async () => {
  const problems = [];
  for (const [normalizer, pre_tokenizer, model] of LAYOUTS) {
    const description = { version: '1.0', added_tokens: [], normalizer, pre_tokenizer, model };
    const [ours, oracle] = [await load(description), Oracle.fromString(JSON.stringify(description))];
    for (const text of texts) {
      const expected = (await oracle.encode(text, null, { addSpecialTokens: false })).getIds();
      if (String(ours.encode(text)) === String(expected)) continue;
      problems.push(
        JSON.stringify([
          normalizer,
          pre_tokenizer,
          text,
          ours.encode(text).map((id) => ours.piece(id)),
          expected.map((id) => ours.piece(id)),
        ]),
      );
      break;
    }
  }
  assert.equal(problems, []);
});

test('text that spells a special token stays text, even where a merge leads to it', async () => {
  const added_tokens = [{ id: letterModel.vocab.ab, content: 'ab', special: true }];
  const tokenizer = await load({ added_tokens, model: letterModel });
  assert.equal(tokenizer.encode('ab'), [letterModel.vocab.a, letterModel.vocab.b]);
});

test('a step that could give other ids is refused', async () => {
  const error = await load({ pre_tokenizer: { type: 'UnicodeScripts' }, model: letterModel }).catch((thrown) => thrown);
  assert.match(error.message, 'its step UnicodeScripts is not supported');
});

test('a long line gives the ids of its words, and one with no space is refused past the limit', async () => {
  const tokenizer = await load(JSON.parse(trainedJson(prose(200), 60)));
  const lines = prose(20_000, 2);
  assert.is(String(tokenizer.encode(lines.join('  '))), String(lines.flatMap((line) => tokenizer.encode(line))));
  assert.throws(() => tokenizer.encode('a'.repeat(4_000_001)), /text with no space of 4 MB at most/);
});

test('in a byte-level vocabulary, each Chinese character begins a word, and an accented letter does not', async () => {
  const specials = ['<s>', '</s>', '<pad>', '<mask>'];
  const tokenizer = await load({ pre_tokenizer: byteLevel(), model: bpe([...BYTE_LEVEL_ALPHABET, ...specials], []) });
  assert.equal(
    tokenizer.encode('中文 aé').map((id) => tokenizer.vocabulary.startsWord[id]),
    [1, 0, 0, 1, 0, 0, 1, 0, 0, 0],
  );
});

test.run();
