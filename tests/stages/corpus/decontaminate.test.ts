import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { OverlapIndex } from '../../../lib/text/overlap.js';
import { Project } from '../../support/project.js';
import { wetFile } from '../../support/wet.js';

function treebank(...sentences: string[]) {
  const row = (word: string, at: number) => [
    at + 1,
    word,
    '_',
    'X',
    '_',
    '_',
    +(at > 0),
    at ? 'dep' : 'root',
    '_',
    '_',
  ];
  const rows = (sentence: string) => sentence.split(' ').map((word, at) => `${row(word, at).join('\t')}\n`);
  return sentences.map((sentence) => `${rows(sentence).join('')}\n`).join('');
}

const TRAINING = 'Cette phrase ne sert que pendant un long apprentissage .';
const files = {
  'train.conllu': treebank(TRAINING),
  'dev.conllu': treebank("Le maire de le village s' adresse à les habitants .", 'Merci beaucoup .'),
  'test.conllu': treebank('un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze'),
};
const pages = [
  'Avant.\nHier, le MAIRE du village s’adresse aux habitants !\nAprès.',
  'deux trois quatre cinq six sept huit\nneuf dix onze douze treize quatorze',
  `deux trois quatre cinq six sept huit neuf dix onze douze treize\nMerci beaucoup.\n${TRAINING}`,
];
const sources = {
  crawl: { use: 'crawl-sample', files: 'a.wet' },
  first: { use: 'dataset', format: 'conllu', train: 'train.conllu', dev: 'dev.conllu' },
  second: { use: 'dataset', format: 'conllu', test: 'test.conllu' },
};
const filter = { use: 'decontaminate', from: 'crawl' };
const project = new Project({}, { ...files, 'a.wet': wetFile('a', pages) });

test('removes quotations of dev and test sentences, however a treebank splits their words', async () => {
  const whole = { ...filter, against: 'first', level: 'document', splits: ['train', 'dev'] };
  project.stages({ ...sources, clean: { ...filter, against: ['first', 'second'] }, whole });
  const counts = await project.run();
  assert.equal(counts.whole.dropped, { 'evaluation-overlap': 2 });
  const texts = (await project.cat('clean')).map(({ text }) => text);
  assert.equal(texts, ['Avant.\nAprès.', pages[2]]);
});

test('with short-lines, a line that is only a short sentence goes too, and an empty set is an error', async () => {
  project.write('empty.txt', '');
  project.stages({
    ...sources,
    clean: { ...filter, against: 'first', 'short-lines': true },
    nothing: { use: 'read', files: 'empty.txt' },
    refused: { ...filter, against: 'nothing' },
  });
  await project.run('clean');
  assert.is((await project.cat('clean')).at(-1).text, pages[2].replace('Merci beaucoup.\n', ''));
  assert.match(await project.fail(1, 'refused'), 'the evaluation set is empty');
});

test('finds a sentence however either side cuts its words, and a short pair whole', () => {
  const index = new OverlapIndex({ ngram: 13, 'min-words': 8 });
  index.add("They ca n't and wo n't sell the old mill .");
  index.add('Nous irons voir le grand week end des marins');
  index.add('我们 明天 去 南京 看 朋友');
  index.add('สวัสดีครับทุกคน');
  index.addPair('Le four est chaud.', 'Le pain va cuire.');
  const quoting = (text: string) => index.linesQuoting(Buffer.from(text), 0, Buffer.byteLength(text)).size;
  const expected = {
    "So they can't and won't sell the old mill!": 1,
    'They cant and wont sell the old miller': 0,
    'nous irons voir le grand weekend des marins': 1,
    他说我们明天去南京看朋友了: 1,
    // A greeting of three words, although it has more than eight letters.
    สวัสดีครับทุกคน: 0,
    '{"premise": "Le four est chaud.", "hypothesis": "Le pain va cuire."}': 1,
    'Le pain va cuire.\nLe four est chaud.\nFin.': 2,
    'Le four est chaud. Il faut attendre encore une heure. Le pain va cuire.': 0,
    'Le four est chaud.': 0,
  };
  for (const [text, lines] of Object.entries(expected)) assert.is(quoting(text), lines, text);
});

test('a dataset with none of the splits is an error, not a clean corpus', async () => {
  project.stages({ ...sources, clean: { ...filter, against: 'second', splits: 'dev' } });
  assert.match(await project.fail(2), 'has no dev split');
});

test.run();
