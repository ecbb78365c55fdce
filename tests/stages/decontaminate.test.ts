import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project } from '../support/project.js';
import { wetFile } from '../support/wet.js';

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

test('a dataset with none of the splits is an error, not a clean corpus', async () => {
  project.stages({ ...sources, clean: { ...filter, against: 'second', splits: 'dev' } });
  assert.match(await project.fail(2), 'has no dev split');
});

test.run();
