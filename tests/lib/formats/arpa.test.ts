import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { arpaLines } from '../../../lib/formats/arpa.js';
import { readArpa } from '../../../lib/formats/arpa-reader.js';
import { ngramFileOf } from '../../../lib/formats/ngram-file.js';
import { addGram, NgramModel } from '../../../lib/text/ngram/model.js';
import { readScorer } from '../../../lib/text/ngram/perplexity.js';
import { NgramTable } from '../../../lib/text/ngram/table.js';
import { entriesOf, scoreSentence } from '../../support/backoff.js';
import { columnOf, fileOf, sentencePieceModel } from '../../support/tokenizers.js';

// As in a pruned model, the 3-gram "le chat dort" is there without the 2-gram "chat dort".
const ARPA = String.raw`\data\
ngram 1=6
ngram 2=4
ngram 3=2

\1-grams:
-99|<s>|-0.4
-1.1|</s>
-3|<unk>|-0.25
-0.7|le|-0.3
-0.9|chat|2.5e-1
-1.3|dort|-.2

\2-grams:
-0.2|<s> le|-0.15
-0.35|le chat|-0.05
-0.6|dort </s>
-1.5|le le|0

\3-grams:
-0.1|<s> le chat
-0.45|le chat dort

\end\
`.replaceAll('|', '\t');

async function scorerOf(content: string | Uint8Array) {
  const scorer = await readScorer(fileOf('model.arpa', content));
  return (line: string) => scorer.score(columnOf([line])).scores[0];
}

const refusal = (content: string) => scorerOf(content).then(String, ({ message }) => message);

test('a sentence scores as the backoff rule says', async () => {
  const score = await scorerOf(ARPA);
  const sentence = fc.array(fc.constantFrom('le', 'chat', 'dort', 'chien'), { maxLength: 150, size: 'max' });
  const isRight = (words: string[]) => Math.abs(score(words.join(' ')) - scoreSentence(entriesOf(ARPA), words)) < 1e-4;
  fc.assert(fc.property(sentence, isRight), { seed: 1, numRuns: 200, examples: [[[]]] });
});

test('tables that are cut into parts, or filled from stored slots, give the same scores', () => {
  const words = Int32Array.from({ length: 300 }, (_, at) => (at * at) % 41);
  const tablesOf = (partNgrams) => [41, 30, 20].map((ngrams) => NgramTable.empty(ngrams, partNgrams));
  const [whole, cut, copied] = [undefined, 7, 11].map(tablesOf);
  for (const tables of [whole, cut]) {
    for (let word = 0; word < 41; word++) addGram(tables, Int32Array.of(word), 1, -2 - word / 41, -0.5);
    for (let at = 0; at < 30; at++) assert.ok(addGram(tables, words.subarray(at), 2, -1 - at / 30, -0.25));
    for (let at = 0; at < 20; at++) assert.ok(addGram(tables, words.subarray(at), 3, -at / 20, 0));
  }
  for (const [order, table] of cut.entries())
    for (const slots of table.filledSlots()) assert.ok(copied[order].append(slots));
  const scoresBy = (tables) =>
    new NgramModel(tables, {}).score({ values: words, offsets: Int32Array.of(0, 25, 100, 300) });
  assert.equal([cut, copied].map(scoresBy), [whole, whole].map(scoresBy));
});

test('a stored model scores as its ARPA file does, and is refused if it is cut or out of order', async () => {
  const stored = Buffer.concat(
    [...ngramFileOf(await readArpa(fileOf('model.arpa', ARPA)))].map((part) => Buffer.from(part)),
  );
  assert.is((await scorerOf(stored))('le chat dort le chien'), (await scorerOf(ARPA))('le chat dort le chien'));
  const repeated = Buffer.concat([stored.subarray(0, -16), stored.subarray(-32, -16)]);
  for (const damaged of [stored.subarray(0, -16), stored.subarray(0, 25), repeated])
    assert.match(await refusal(damaged), 'truncated or damaged');
  assert.match(await refusal(gzipSync(stored)), 'Unpack it');
});

test('each line of a document is a sentence, however many are scored together', async () => {
  const scorer = await readScorer(fileOf('model.arpa', ARPA));
  const { scores, tokens } = scorer.score(columnOf(['chat', 'le chat\n'.repeat(100_000), 'le']));
  const [chat, leChat, le] = [['chat'], ['le', 'chat'], ['le']].map((words) => scoreSentence(entriesOf(ARPA), words));
  assert.equal([...tokens], [2, 300_000, 2]);
  for (const [row, expected] of [chat, 100_000 * leChat, le].entries()) {
    assert.ok(Math.abs(scores[row] / expected - 1) < 1e-6, String(row));
  }
});

test('ordinary variants of an ARPA file give the same scores', async () => {
  const line = 'le chat dort chien';
  const expected = (await scorerOf(ARPA))(line);
  const variants = [
    `\ufeff${ARPA.replaceAll('\n', '\r\n')}`,
    `Built on Monday\n\n${ARPA.trimEnd()}`,
    ARPA.replaceAll('\t', '  ').replaceAll('\n', ' \n\n').replaceAll('=', ' = '),
    ARPA.replace('<unk>', '<UNK>').replace('data', 'DATA').replace('-99', '-inf'),
    gzipSync(ARPA),
  ];
  for (const variant of variants) assert.is((await scorerOf(variant))(line), expected);
});

test('a model without <unk> gives an unknown word -100, as KenLM does', async () => {
  const score = await scorerOf(ARPA.replace('1=6', '1=5').replace(/.*<unk>.*/, ''));
  assert.is(score('chien').toFixed(4), '-101.5000');
});

test('a damaged ARPA file is refused with its name, the line and the cause', async () => {
  const faults: [string, RegExp][] = [
    ['', /it is not an ARPA file/],
    ['mmap lm http://kheafield.com/code format version 5\n\0', /KenLM's binary format/],
    [ARPA.slice(0, ARPA.indexOf('-0.45')), /truncated/],
    [ARPA.replace('2=4', '2=5'), /line 20.*counts 5 2-grams, but there are 4/],
    [ARPA.replace('2=4', '2=3'), /line 18.*counts 3 2-grams, but there are more/],
    [ARPA.replace('2=4', '2=99999999999'), /line 3.*the limit is/],
    [ARPA.replace('ngram 2', 'ngram 4'), /line 3.*expected "ngram 2="/],
    [ARPA.replace('\\3-grams', '\\4-grams'), /line 20.*expected \\3-grams:/],
    [ARPA.replace('-0.35', '-0,35'), /line 16.*expected a log probability/],
    [ARPA.replace('-0.35', '0.35'), /line 16.*expected a log probability/],
    [ARPA.replace('-0.35', '-'), /line 16.*expected a log probability/],
    [ARPA.replace('le le', 'le lit'), /line 18.*"lit" is not among the 1-grams/],
    [ARPA.replace('\tdort\t', '\tchat\t'), /line 12.*"chat" is twice among/],
    [ARPA.replace('le chat dort', 'chat le dort'), /line 22.*first 2 words are not among the 2-grams/],
    [ARPA.replaceAll('</s>', 'fin'), /must include <s> and <\/s>/],
  ];
  for (const [content, cause] of faults)
    assert.match(await refusal(content), new RegExp(`^model.arpa: .*${cause.source}`));
});

test('a model is refused when it would find nearly every token unknown', async () => {
  assert.match(
    await refusal(ARPA.replace(/le|chat|dort/g, '▁$&')),
    /its words are pieces, so it needs its "tokenizer"/,
  );
  const tokenizer = fileOf('sp.model', sentencePieceModel({ '▁le': -1 }));
  const message = await readScorer(fileOf('model.arpa', ARPA), tokenizer).then(String, ({ message }) => message);
  assert.match(message, /its words are not the pieces of this tokenizer/);
});

test('logarithms are written as toFixed writes them', () => {
  const probability = fc.float({ min: Math.fround(1e-40), max: Math.fround(0.999), noNaN: true });
  const isRight = (value: number) => {
    const { values } = arpaLines([Uint32Array.of(0)], () => [Math.log10(value)], ['\xc3\xa9'], false);
    return Buffer.from(values).toString() === `${Math.log10(value).toFixed(6)}\té\n`;
  };
  fc.assert(fc.property(probability, isRight), { seed: 1, numRuns: 500 });
});

test.run();
