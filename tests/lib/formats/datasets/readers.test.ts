import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { readBio } from '../../../../lib/formats/datasets/bio.js';
import { readSpans } from '../../../../lib/formats/datasets/character-spans.js';
import { readConllu, writeConllu } from '../../../../lib/formats/datasets/conllu.js';
import { DatasetFile } from '../../../../lib/formats/datasets/dataset-file.js';
import { readPairs } from '../../../../lib/formats/datasets/pairs.js';
import { DataError } from '../../../../lib/messages/errors.js';
import { failureOf, inChunks } from '../../../support/reading.js';

const test = suite('dataset readers');

const READERS = { conllu: readConllu, bio: readBio, spans: readSpans, nli: readPairs };
type Format = keyof typeof READERS;

async function read(format: Format, content: string | Uint8Array, options = {}, counted: string[] = []) {
  const counts = { drop: (reason) => counted.push(reason), count: (_, name) => counted.push(name) };
  const file = new DatasetFile('data', { content: () => inChunks(content), path: () => '' }, counts);
  const sentences = [];
  for await (const sentence of READERS[format](file, options)) sentences.push(sentence);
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
    'premise\thypo\tlabel\n"""Non,\ndit-il."\tIl refuse.\t0\nIl pleut; hélas.\tIl fait beau.\t2\n',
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
    ['bio', 'mot\tI-X\n'.repeat(2001), /line 2001: the sentence passes 2000 words/],
    ['spans', SPANS.replace('"end":9', '"end":99'), /line 1.*: the entity from 5 to 99/],
    ['spans', SPANS.replace('"end":9', '"fin":9'), /line 1.*: entities.2: expected a start, an end and a type/],
    ['spans', SPANS.replace('😀', '😀😀'), /line 1.*should be "Elle", but those offsets cover/],
    ['spans', `${SPANS}{"text":`, /line 2.*not valid JSON/],
    ['nli', `${PAIRS}a\tb\n`, /line 3: the label is missing/],
    ['nli', `gauche\tdroite\tclasse\n${PAIRS}`, /line 1: expected a header/],
    ['nli', 'premise,hypothesis,label\n"a,b,0\n', /line 2: a quotation mark opens a cell/],
    ['nli', '{"premise":"a","label":1}', /line 1.*: the hypothesis column is missing/],
  ];
  for (const [format, content, expected] of faults) {
    assert.match((await failureOf(read(format, content))).message, new RegExp(`^data: ${expected.source}`));
  }
});

const lines = (...records: object[]) => records.map((record) => JSON.stringify(record)).join('\n');
const shown = (sentences) =>
  sentences.map(({ words, entities }) =>
    words.map((word, at) => (entities[at] === 'O' ? word : `${word}/${entities[at]}`)).join(' '),
  );

test('BIO: the words, the tags and the breaks are found in the layouts that people have', async () => {
  const two = ['Zoé/B-PER rit', 'à Pau/B-LOC'];
  const layouts: [string, string[], object?][] = [
    ['s1 Zoé B-PER\ns1 rit O\n\ns2 à O\ns2 Pau B-LOC', two],
    ['1\tZoé\tB-PER\n1\trit\tO\n2\tà\tO\n2\tPau\tB-LOC', two],
    ['1 Zoé B-PER\n2 rit O\n1 à O\n2 Pau B-LOC', two],
    ['Sentence #,Word,POS,Tag\nSentence: 1,Zoé,N,B-per\n,rit,V,O\nSentence: 2,à,P,O\n,Pau,N,B-loc', two],
    ['Zoé B-PER O\nrit O O\n\nà O O\nPau B-LOC O', two],
    ['Zoé N B-NP B-PER\nrit V B-VP O\n\nà P B-PP O\nPau N B-NP B-LOC', two],
    ['Wort\tKlasse\nZoé\tB-PER\nrit\tO\n\nà\tO\nPau\tB-LOC', two],
    ['TOKEN\tNE-A\tMISC\nZoé\tB-PER\t_\n# page = 2\nrit\tO\tEndOfSentence\nà\tO\t_\nPau\tB-LOC\t_', two],
    ['Zoé\tB-PER\n\u00a0\tO\nrit\tO\n\n\ufeff\tO\nà\tO\n\u3000\tB-LOC\nPau\tI-LOC', two],
    ['Zoé B-PER\n\u00a0 O\nrit O\n\n\ufeff O\nà O\nPau B-LOC', two],
    ['a B-X\nb M-X\nc E-X\nd S-X', ['a/B-X b/I-X c/I-X d/B-X']],
    ['un O\nacide B\ngras I', ['un acide/B-ENTITY gras/I-ENTITY']],
    ['Zoé B-PER\nrit O\n. O\n» O\n'.repeat(600), new Array(600).fill('Zoé/B-PER rit . »')],
    ['Zoé B-PER\nrit O\n! O\n'.repeat(40), new Array(40).fill('Zoé/B-PER rit !')],
    [lines({ tokens: ['Zoé', 'rit'], ner_tags: ['B-PER', 'O'] }, { words: ['à', 'Pau'], tags: ['O', 'U-LOC'] }), two],
    [lines([{ tokens: ['Zoé', 'rit'], ner_tags: [1, 0] }]), [two[0]], { labels: ['O', 'B-PER'] }],
  ];
  for (const [content, expected, options] of layouts) {
    assert.equal(shown(await read('bio', content, options)), expected, content.slice(0, 80));
  }
});

test('spans: the forms of labelling tools, and offsets in other units', async () => {
  const text = '🎉🎉 Vive Albi en été';
  const value = { start: 8, end: 12, labels: ['LOC'] };
  const forms: [object, object?][] = [
    [{ text, entities: [{ id: 3, label: 'LOC', start_offset: 8, end_offset: 12 }] }],
    [{ text, label: [{ ...value, text: 'Al bi' }] }],
    [{ data: { text }, annotations: [{ result: [{ value, type: 'labels' }] }] }],
    [{ text, label: [[10, 14, 'LOC']] }, { offsets: 'utf-16' }],
    [{ text, label: [[14, 18, 'LOC']] }, { offsets: 'bytes' }],
  ];
  for (const [record, options] of forms) {
    assert.equal(shown(await read('spans', lines(record), options)), ['🎉 🎉 Vive Albi/B-LOC en été']);
  }
});

test('spans: Chinese has a word for each character, and French pronouns leave their verb', async () => {
  const cut = async (text: string, entities = []) =>
    (await read('spans', lines({ text, entities }))).map(({ words }) => words.join(' '));
  const chinese = '“她住在南京。”我有2个iPad。';
  assert.equal(await cut(chinese), ['“ 她 住 在 南 京 。 ”', '我 有 2 个 iPad 。']);
  assert.equal(await cut(chinese, [[4, 6, 'LOC']]), await cut(chinese));
  const french = "Pleut -il , a -t-elle dit , prends -les -lui ce soir -là , va -t' en , qu' est -ce";
  assert.equal(await cut(french.replace(/ (?=-)|(?<=') /g, '')), [french]);
  const whole = 'celui-ci a rendez-vous à Bar-le-Duc avec Jong-il peut-être';
  assert.equal(await cut(whole), [whole]);
});

test('CoNLL-U Plus and the lists of the hub give the usual columns', async () => {
  const plus = '# global.columns = ID MY:NE FORM UPOS HEAD DEPREL\n1\t*\tOui\tINTJ\t0\troot\n';
  const lists = lines({ tokens: ['du', 'Oui'], upos: ['_', 'INTJ'], head: ['None', '0'], deprel: ['_', 'root'] });
  for (const content of [plus, lists]) {
    assert.equal(await read('conllu', content), await read('conllu', '1 Oui _ INTJ _ _ 0 root _ _'));
  }
});

test('what would give wrong labels is refused, with its cause', async () => {
  const table = (...labels: unknown[]) => `premise,hypothesis,label\n${labels.map((one) => `a,b,${one}\n`).join('')}`;
  const pair = { premise: 'a', hypothesis: 'b', label: 0 };
  const faults: [Format, string, RegExp][] = [
    ['nli', table(1, 2, 3), /line 4: the label is 3, but the numbers 0 to 2/],
    ['nli', table('nuetral', 'entailment'), /line 2: the label is "nuetral". Did you mean "neutral"/],
    ['nli', table('inconnu', 'vrai', 'inconu'), /line 4: the label is "inconu", where line 2 has "inconnu"/],
    ['nli', `a,b,0\n${table(1)}`.replaceAll(',', '\t'), /line 2: this header is below the pair on line 1/],
    ['nli', table(0) + table(1), /line 3: this is a second header/],
    ['nli', lines({ ...pair, label_text: 'neutral' }), /0 stands for "entailment", but the row names it "neutral"/],
    ['nli', lines({ ...pair, lang: 'sw' }, { ...pair, lang: 'el' }), /the languages el, sw. Choose one/],
    ['nli', lines({ ...pair, premise: { sw: 'a', el: 'b' } }), /the languages el, sw. Choose one/],
    ['bio', 'Rue B-LOC O\nHugo I-LOC B-PER', /line 2: columns 2 and 3 both hold tags.*tag-column/],
    ['bio', BIO.replace('B-PER', 'PER'), /line 1: the tag is "PER"/],
    ['bio', lines({ tokens: ['a'], ner_tags: [0] }), /the tag is "0".*"labels"/],
    ['bio', lines({ tokens: ['a', 'b'], ner_tags: ['O'] }), /2 words and 1 tags/],
    ['spans', lines({ text: '🎉 Vive Albi en été', label: [[8, 12, 'LOC']] }), /UTF-16 units.*"Albi"/],
    ['spans', lines({ text: 'Un été à Albi', label: [[12, 16, 'LOC']] }), /bytes of UTF-8.*"Albi"/],
  ];
  for (const [format, content, expected] of faults) {
    assert.match((await failureOf(read(format, content))).message, expected);
  }
  for (const labels of [
    ['oui', 'non'],
    ['entailment', 'not_entailment'],
  ]) {
    assert.equal(
      (await read('nli', table(...labels))).map(({ label }) => label),
      labels,
    );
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

test('spans that nobody accepted are no gold, and ends that are one short are refused', async () => {
  const lines = (...records: object[]) => records.map((record) => JSON.stringify(record)).join('\n');
  const spans = [{ start: 0, end: 4, label: 'LOC' }];
  const text = 'Lyon dort.';
  const counted = [];
  const records = lines(
    { text, spans, answer: 'accept' },
    { text, spans, answer: 'reject' },
    { text, answer: 'accept' },
    { data: { text }, annotations: [] },
    { data: { text }, annotations: [{ result: [], was_cancelled: true }] },
    { data: { text }, annotations: [{ result: [], was_cancelled: true }, { result: [{ value: spans[0] }] }] },
  );
  const firstTags = (await read('spans', records, {}, counted)).map(({ entities }) => entities[0]);
  assert.equal([firstTags, counted], [['B-LOC', 'O', 'B-LOC'], Array(3).fill('not-annotated')]);
  const inclusive = lines(...Array(3).fill({ text, label: [[0, 3, 'LOC']] }));
  assert.match((await failureOf(read('spans', inclusive))).message, /line 1.*last character/);
});

test('first words with tags of another scheme are not taken for a header', async () => {
  for (const start of ['Ana\tPER\n', 'Ana\tPERS-B\n', 'Ana\tNOM\nRuiz\tNOM\n']) {
    const { message } = await failureOf(read('bio', `${start}vit\tO\nà\tO\nla\tO\nRochelle\tB-LOC\n`));
    assert.match(message, /line 1.*the tag is/);
  }
});

test.run();
