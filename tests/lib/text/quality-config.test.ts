import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readFineWebConfig } from '../../../lib/text/quality/config-file.js';
import { qualityJudge } from '../../../lib/text/quality/judge.js';
import { settingsFrom, withThresholds } from '../../../lib/text/quality/settings.js';
import { fineWebConfig } from '../../support/fineweb.js';
import { Project } from '../../support/project.js';

const project = new Project();

function read(content: string | Uint8Array) {
  project.write('a.yml', content);
  return readFineWebConfig({ path: project.at('a.yml'), name: 'a.yml', size: content.length });
}

const LAX = {
  ...{ dup_line_frac: 0, line_punct_thr: 0, max_avg_word_length: 0, min_avg_word_length: 0 },
  ...{ max_non_alpha_words_ratio: 0, new_line_ratio: 9, top_n_grams: [], dup_n_grams: [] },
};

/** Under a file in which only these settings are on. */
function verdict(settings: object, text: string, thresholds: object = { 'few-stop-words': 'off' }) {
  const fromFile = settingsFrom(read(fineWebConfig({ ...LAX, ...settings })));
  const judge = qualityJudge(
    'deu_Latn',
    withThresholds(fromFile, { 'few-words': 'off', 'repeated-text': 'off', ...thresholds }),
  );
  return judge(Buffer.from(text));
}

test('each threshold of a file turns at its value, in its direction', () => {
  const twice = (size: number) =>
    Array(2)
      .fill([...'abcdefghij'.slice(0, size)].join(' '))
      .join(' ');
  // A setting, a text, its measure worked out by hand, the rule, and whether the setting is a floor.
  const cases: [(value: number) => object, string, number, string, boolean?][] = [
    [(value) => ({ dup_line_frac: value }), 'a\nb\na\nc', 1 / 4, 'repeated-lines'],
    [(value) => ({ line_punct_thr: value }), 'Ja!\nnein', 1 / 2, 'few-punctuated-lines', true],
    [(value) => ({ new_line_ratio: value }), 'a b\nc d', 1 / 4, 'line-breaks'],
    [(value) => ({ min_avg_word_length: value }), 'ab abcd', 3, 'short-words', true],
    [(value) => ({ max_avg_word_length: value }), 'ab abcd', 3, 'long-words'],
    [(value) => ({ max_non_alpha_words_ratio: value }), 'a b c 1', 3 / 4, 'few-letters', true],
  ];
  for (let size = 2; size <= 10; size++) {
    const [key, rule, characters] =
      size <= 4 ? ['top_n_grams', `top-${size}-gram`, 4 * size - 2] : ['dup_n_grams', `repeated-${size}-grams`, size];
    cases.push([(value) => ({ [key]: [[size, value]] }), twice(size), characters / (4 * size - 1), rule]);
  }
  for (const [settingsAt, text, value, rule, isFloor] of cases) {
    const verdicts = [-1e-6, 0, 1e-6].map((step) => verdict(settingsAt(value + step), text));
    assert.equal(verdicts, isFloor ? [undefined, undefined, rule] : [rule, undefined, undefined], rule);
  }
});

test('max_non_alpha_words_ratio is the least share of words that have a letter', () => {
  const judged = ['a b c d e f g 1 2 3', 'a b c d e f g h i 1'].map((text) =>
    verdict({ max_non_alpha_words_ratio: 0.812 }, text),
  );
  assert.equal(judged, ['few-letters', undefined]);
});

test('a text needs two distinct stop words, even if YAML could take one for a number or a null', () => {
  const stopwords = ['der', 'der', 'null', '1'];
  const judged = ['der der Null', 'der null', '1 der'].map((text) => verdict({ stopwords }, text, {}));
  assert.equal(judged, ['few-stop-words', undefined, undefined]);
  assert.equal(read(fineWebConfig().replace('- und', '- null').replace('- die', '- no')).stopwords, [
    'der',
    'null',
    'no',
  ]);
});

test('a file with a BOM and CRLF, or in JSON, gives the same settings', () => {
  const clean = read(fineWebConfig());
  assert.equal(read(`\ufeff# Mine\n\n${fineWebConfig()}`.replaceAll('\n', '\r\n')), clean);
  assert.equal(read(JSON.stringify(clean)), clean);
});

test('a bad file is refused with its name, the setting and the cause', () => {
  const refusals: [string | Uint8Array, RegExp][] = [
    ['', /^a\.yml: this is not a FineWeb-2 configuration.*has none of dup_line_frac/],
    ['404: Not Found', /not a FineWeb-2 configuration/],
    ['a: [b\nc: d', /it is not YAML in UTF-8.*line 2/],
    [Buffer.from(fineWebConfig({ stopwords: ['für'] }), 'latin1'), /not YAML in UTF-8/],
    ['#'.repeat(200_000), /over 100 kB/],
    [fineWebConfig({ stop_words: [] }), /no setting "stop_words"\. Did you mean "stopwords"/],
    [fineWebConfig({ new_line_ratio: undefined }), /it lacks "new_line_ratio"/],
    [fineWebConfig({ dup_line_frac: 26 }), /"dup_line_frac": expected a share from 0 to 1, but got 26/],
    [fineWebConfig({ language_score: '0,8' }), /"language_score": expected a share.*but got "0,8"/],
    [fineWebConfig({ top_n_grams: [[5, 0.1]] }), /"top_n_grams": expected a list of pairs.*from 2 to 4/],
    [fineWebConfig({ stopwords: 'der und' }), /"stopwords": expected a list of words/],
  ];
  for (const [content, message] of refusals) assert.throws(() => read(content), message);
});

test.run();
