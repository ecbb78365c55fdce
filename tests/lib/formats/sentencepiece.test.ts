import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readSentencePieceModel } from '../../../lib/formats/sentencepiece.js';
import { readTokenizer } from '../../../lib/text/tokenizer/index.js';
import { fileOf, sentencePieceModel } from '../../support/tokenizers.js';

const scores = { '▁': -2, a: -2, b: -2, '▁a': -3, ab: -2.5 };

test('a SentencePiece model keeps its ids, and gains <pad> and <mask> after them', async () => {
  const tokenizer = await readTokenizer(fileOf('any.name', sentencePieceModel(scores)));
  assert.equal(tokenizer.encode(' ab  a??b '), [3, 7, 6, 0, 5]);
  const { size, unk, bos, eos, pad, mask } = tokenizer.vocabulary;
  assert.equal([size, unk, bos, eos, pad, mask], [10, 0, 1, 2, 8, 9]);
});

test('a SentencePiece model cut at any byte is refused', () => {
  const model = sentencePieceModel(scores);
  for (let length = 1; length < model.length; length++) {
    assert.throws(() => readSentencePieceModel(model.subarray(0, length)), /cut short or damaged, at byte \d+/);
  }
});

test('a SentencePiece model that would be encoded wrongly is refused with the option at fault', () => {
  assert.throws(() => readSentencePieceModel(sentencePieceModel(scores, 2)), /model_type=bpe is not supported/);
  assert.throws(() => readSentencePieceModel(sentencePieceModel({ 'a▁b': -1 })), /split_by_whitespace=false/);
});

test.run();
