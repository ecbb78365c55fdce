import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { DataError } from '../../../../lib/errors.js';
import { readBio } from '../../../../lib/formats/datasets/bio.js';
import { readSpans } from '../../../../lib/formats/datasets/character-spans.js';
import { readConllu, writeConllu } from '../../../../lib/formats/datasets/conllu.js';
import { DatasetFile } from '../../../../lib/formats/datasets/dataset-file.js';
import { readPairs } from '../../../../lib/formats/datasets/pairs.js';
import { failureOf, inChunks } from '../../../support/reading.js';

const test = suite('dataset readers');

const READERS = { conllu: readConllu, bio: readBio, spans: readSpans, nli: readPairs };
type Format = keyof typeof READERS;

async function read(format: Format, content: string | Uint8Array, options = {}, counted: string[] = []) {
  const counts = { drop: (reason) => counted.push(reason), count: (_, name) => counted.push(name) };
  const file = new DatasetFile('data', inChunks(content), counts);
  const labels = ['entailment', 'neutral', 'contradiction'];
  const sentences = [];
  for await (const sentence of READERS[format](file, { labels, ...options })) sentences.push(sentence);
  return sentences;
}

const CONLLU = `# sent_id = s1
1 Il il PRON _ _ 2 nsubj _ _
2 va aller VERB _ _ 0 root _ _
2.1 vite _ ADV _ _ _ _ 2:advmod _
3-4 au _ _ _ _ _ _ _ _
3 à à ADP _ _ 5 case _ _
4 le le DET _ _ 5 det _ _
5 port port NOUN _ _ 2 obl:arg _ _

1 Oui oui INTJ _ _ 0 root _ _

`.replace(/^\d.*/gm, (line) => line.replaceAll(' ', '\t'));
const BIO = 'Jean\tB-PER\nValjean\tI-PER\n,\tO\n"\tO\nParis\tB-LOC\n\n#\tO\nLyon\tB-LOC\nNice\tB-LOC\n\n';
const PAIRS = '"Non, dit-il.\tIl refuse.\tentailment\nIl pleut; hélas.\tIl fait beau.\tcontradiction\n';
const SPANS = `${JSON.stringify({
  id: 'a',
  text: "😀 M. Hugo quitte l'Hôtel de Paris. Il dort\nà J. R. Ville",
  entities: [
    { type: 'Loc', start: 28, end: 33 },
    { type: 'Org', start: 19, end: 33, text: 'Hôtel de Paris' },
    { type: 'Per', start: 5, end: 9 },
    { type: 'Per', start: 35, end: 37, text: 'Elle' },
  ],
})}\n`;
const CLEAN: Record<Format, string> = { conllu: CONLLU, bio: BIO, spans: SPANS, nli: PAIRS };

test('CoNLL-U: a multiword token is one token of several words, and an empty node is neither', async () => {
  const [first, second] = await read('conllu', CONLLU);
  assert.equal([first.id, first.words, first.tokens], ['s1', ['Il', 'va', 'à', 'le', 'port'], 4]);
  assert.equal([first.heads, first.relations[4], second.upos], [[2, 0, 5, 5, 2], 'obl:arg', ['INTJ']]);
  assert.is(writeConllu(first, first) + writeConllu(second, {}), CONLLU);
  assert.is(writeConllu(second, { upos: ['ADV'] }), '1\tOui\toui\tADV\t_\t_\t0\troot\t_\t_\n\n');
});

test('BIO: a quotation mark and a hash are words', async () => {
  assert.equal(await read('bio', BIO), [
    { words: ['Jean', 'Valjean', ',', '"', 'Paris'], entities: ['B-PER', 'I-PER', 'O', 'O', 'B-LOC'] },
    { words: ['#', 'Lyon', 'Nice'], entities: ['O', 'B-LOC', 'B-LOC'] },
  ]);
  const [chosen] = await read('bio', 'a b B-X B-Y\n', { 'word-column': 2, 'tag-column': 3 });
  assert.equal(chosen, { words: ['b'], entities: ['B-X'] });
});

test('spans: offsets count code points, the outermost entities stay, and the others are counted', async () => {
  const counted = [];
  const sentences = await read('spans', SPANS, {}, counted);
  assert.equal(
    sentences.map(({ id, words }) => `${id}: ${words.join(' ')}`),
    ["a#1: 😀 M . Hugo quitte l' Hôtel de Paris .", 'a#2: Il dort', 'a#3: à J . R . Ville'],
  );
  assert.is(sentences[0].entities.join(' '), 'O O O B-PER O O B-ORG I-ORG I-ORG O');
  assert.equal(counted, ['inside another', 'offsets do not match the text']);
});

test('pairs: those of another language or with no gold label are dropped, and counted', async () => {
  const counted = [];
  const table = 'language\tgold_label\tsentence1\tsentence2\nen\tneutral\ta\tb\nfr\t-\ta\tb\nfr\tautre\tc d\te\n';
  const [pair, ...rest] = await read('nli', table, { language: 'fr' }, counted);
  assert.equal([pair.words, pair.hypothesis, pair.label, rest], [['c', 'd'], ['e'], 'autre', []]);
  assert.equal(counted, ['language', 'no-gold-label']);
});

const VARIANTS: Record<Format, string[]> = {
  conllu: [CONLLU.replaceAll('\t', ' '), CONLLU.replace('NOUN', 'noun').replace('obl:arg', 'OBL:ARG')],
  bio: [
    BIO.replaceAll('\t', '  '),
    BIO.replaceAll('\t', ';'),
    BIO.replace(/\t.*/g, (tag) => tag.toLowerCase()),
    BIO.replace(/(.*)\t(.*)/g, '$2\t$1'),
    BIO.replace(/(.*)\t/g, '7\t$1\tNOM\t'),
    `-DOCSTART- -X- O O\n\n# first\n${BIO}`,
    BIO.replace('B-PER', 'I-PER').replace('Paris\tB', 'Paris\tI'),
    BIO.replace('I-PER', 'E-PER').replaceAll('B-LOC', 'S-LOC'),
    'word,tag\nJean,B-PER\nValjean,I-PER\n",",O\n"""",O\nParis,B-LOC\n,\n#,O\nLyon,B-LOC\nNice,B-LOC\n',
    `Mes entités\n\nTag\tToken\n${BIO.replace(/(.*)\t(.*)/g, '$2\t$1')}`,
  ],
  spans: [SPANS.replace('"entities"', '"Spans"').replaceAll('"type"', '"label"').replace('Org', 'ORG')],
  nli: [
    PAIRS.replace('entailment', '0').replace('contradiction', '2'),
    PAIRS.replace('entailment', 'Entailment').replace('contradiction', 'contradictory'),
    PAIRS.replace(/(.*)\t(.*)/g, '$2\t$1'),
    'Label,Hypothesis,Premise\n0,Il refuse.,"""Non,\ndit-il."\n,,\n2,Il fait beau.,Il pleut; hélas.\n',
    'XNLI;;\npremise;hypo;label\n"""Non, dit-il.";Il refuse.;0\n"Il pleut; hélas.";Il fait beau.;2\n',
    '{"premise":"\\"Non, dit-il.","hypothesis":"Il refuse.","label":0}\n' +
      '{"gold_label":"contradiction","sentence2":"Il fait beau.","sentence1":"Il pleut; hélas."}\n',
  ],
};

test("files as people save them give the clean file's sentences", async () => {
  for (const [format, clean] of Object.entries(CLEAN) as [Format, string][]) {
    const saved = [clean.replaceAll('\n', '\r\n'), `\ufeff${clean}`, clean.trimEnd(), `\n${clean} \n\n`];
    for (const variant of [...saved, ...VARIANTS[format]]) {
      assert.equal(await read(format, variant), await read(format, clean), variant);
    }
  }
});

test('a malformed line gives the file, the line and the cause', async () => {
  const faults: [Format, string | Uint8Array, RegExp][] = [
    ['conllu', CONLLU.replace('\taller', ''), /line 3: expected 10 columns/],
    ['conllu', CONLLU.replace('\n\n', '\n'), /line 9: .*a blank line must end each sentence/],
    ['conllu', CONLLU.replace('2\tnsubj', '6\tnsubj'), /line 2: the head is "6"/],
    ['conllu', CONLLU.replace('2\tobl', '0\tobl'), /line 8: .*second root/],
    ['conllu', CONLLU.replace('2\tobl', '4\tobl'), /line 6: .*cycle/],
    ['conllu', CONLLU.replace('3-4', '3-9'), /line 5: the range ends at word 9/],
    ['conllu', Buffer.from(CONLLU, 'latin1'), /line 6.*not UTF-8/],
    ['bio', BIO.replace('I-PER', 'PER'), /line 2: the tag is "PER"/],
    ['bio', BIO.replace('Lyon\t', ''), /line 8: expected 2 columns/],
    ['bio', BIO.replace('\tB-PER', ''), /line 1: expected 2 columns/],
    ['bio', 'mot\tO\n'.repeat(2001), /line 1: the sentence passes 2000 words/],
    ['spans', SPANS.replace('"end":9', '"end":99'), /line 1: the entity from 5 to 99/],
    ['spans', SPANS.replace('"end":9', '"fin":9'), /line 1: entities.2: expected a start, an end and a type/],
    ['spans', SPANS.replace('😀', '😀😀'), /line 1: "Elle" is not at 35: offsets must count code points/],
    ['spans', `${SPANS}{"text":`, /line 2: expected a JSON object/],
    ['nli', `${PAIRS}a\tb\n`, /line 3: expected 3 columns/],
    ['nli', `gauche\tdroite\tclasse\n${PAIRS}`, /line 1: expected a header/],
    ['nli', 'premise,hypothesis,label\n"a,b,0\n', /line 2: a quoted cell is never closed/],
    ['nli', '{"premise":"a","label":1}', /line 1: the hypothesis is missing/],
  ];
  for (const [format, content, expected] of faults) {
    assert.match((await failureOf(read(format, content))).message, new RegExp(`^data: ${expected.source}`));
  }
});

test('a damaged file gives well-formed sentences or a data error, never a crash', async () => {
  const edit = fc.tuple(fc.nat(), fc.nat(6), fc.constantFrom('', '\t', '\n', '"', ',', '0', '-', '_', '{', ' '));
  const format = fc.constantFrom(...(Object.keys(CLEAN) as Format[]));
  const property = fc.asyncProperty(format, fc.array(edit, { maxLength: 4 }), async (name, edits) => {
    const text = edits.reduce((damaged, [place, cut, added]) => {
      const at = place % damaged.length;
      return damaged.slice(0, at) + added + damaged.slice(at + cut);
    }, CLEAN[name]);
    const sentences = await read(name, text).catch((error) =>
      error instanceof DataError ? [] : Promise.reject(error),
    );
    for (const { words, heads = words, entities = words } of sentences) {
      assert.ok(words.length > 0 && words.every(Boolean));
      assert.equal([heads.length, entities.length], [words.length, words.length]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 600 });
});

test.run();
