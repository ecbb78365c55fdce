import { createHash } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../../lib/algorithms/random.js';
import { dedupForm, PUNCTUATION } from '../../../lib/text/ccnet.js';
import { Project } from '../../support/project.js';
import { wetFile } from '../../support/wet.js';

const crawl = { use: 'crawl-sample', files: '*.wet' };

function projectOf(files: string[][], stages: object) {
  return new Project(
    { crawl, ...stages },
    Object.fromEntries(files.map((texts, file) => [`${file}.wet`, wetFile(`f${file}`, texts)])),
  );
}

/** The rule as plainly as it can be put, with everything in memory. */
function oracle(texts: string[], { unit = 'line', keep = 'first', normalize = 'none' }) {
  const unitsOf = (text: string) => (unit === 'line' ? text.split('\n') : [text]);
  const formOf = (text: string) => (normalize === 'ccnet' ? dedupForm(text) : text);
  const holders = (form: string) => texts.filter((text) => unitsOf(text).map(formOf).includes(form)).length;
  const seen = new Set();
  const stays = (text: string) =>
    !seen.has(formOf(text)) && seen.add(formOf(text)) && (keep === 'first' || holders(formOf(text)) === 1);
  return texts
    .map((text) => unitsOf(text).filter(stays))
    .filter((units) => units.length > 0)
    .map((units) => units.join('\n'));
}

test('every policy agrees with the plain rule, across shards', async () => {
  const random = new Random(1);
  const letters = () => String.fromCharCode(97 + random.below(26), 97 + random.below(3));
  const line = () =>
    ['', `Été ${random.below(30)}`, 'a\u2028b\rc', letters(), letters().toUpperCase(), letters()][random.below(6)];
  const page = () => [...Array.from({ length: random.below(3) }, line), letters()].join('\n');
  const files = Array.from({ length: 3 }, () => Array.from({ length: 30 }, page));
  const policies = [
    {},
    { keep: 'none' },
    { keep: 'none', normalize: 'ccnet' },
    { unit: 'document' },
    { unit: 'document', keep: 'none' },
  ];
  const project = projectOf(
    files,
    Object.fromEntries(policies.map((policy, index) => [`d${index}`, { use: 'dedup', from: 'crawl', ...policy }])),
  );
  const stages = await project.run('--workers', '3');
  for (const [index, policy] of policies.entries()) {
    const expected = oracle(files.flat(), policy);
    assert.equal(
      (await project.cat(`d${index}`)).map((row) => row.text),
      expected,
    );
    assert.equal(stages[`d${index}`].dropped, { duplicate: 90 - expected.length });
  }
});

test('the first copy is that of the first file, and the rejected copies can be shown', async () => {
  const project = projectOf([['a\nmenu'], ['menu\nb'], ['menu']], {
    unique: { use: 'dedup', from: 'crawl', 'keep-rejected': true },
  });
  await project.run('--workers', '8');
  assert.equal(
    (await project.cat('unique')).map(({ id, text }) => [id, text]),
    [
      ['<urn:f0:0>', 'a\nmenu'],
      ['<urn:f1:0>', 'b'],
    ],
  );
  assert.equal(
    (await project.cat('unique', '--rejected')).map(({ id, line, reason, text }) => [id, line, reason, text]),
    [
      ['<urn:f1:0>', 1, 'duplicate', 'menu'],
      ['<urn:f2:0>', 1, 'duplicate', 'menu'],
      ['<urn:f2:0>', 0, 'duplicate', 'menu'],
    ],
  );
});

test('no duplicates, no survivors and no input are all fine', async () => {
  const project = projectOf([['a'], ['b']], {
    distinct: { use: 'dedup', from: 'crawl' },
    nothing: { use: 'dedup', from: ['crawl', 'crawl'], keep: 'none' },
    again: { use: 'dedup', from: 'nothing' },
    joined: { use: 'compact', from: 'again' },
  });
  const { distinct, nothing, again, joined } = await project.run();
  assert.equal([distinct.rows, nothing.rows, again.rows, joined.rows], [2, 0, 0, 0]);
  assert.equal(await project.cat('joined'), []);
});

test('white space is never left as a document', async () => {
  const project = projectOf([['un\ndeux', 'un\n \ndeux', '\u3000', 'trois']], {
    lines: { use: 'dedup', from: 'crawl' },
    whole: { use: 'dedup', from: 'crawl', unit: 'document' },
  });
  assert.equal((await project.run()).whole.dropped, { empty: 1 });
  assert.equal(
    (await project.cat('lines')).map(({ text }) => text),
    ['un\ndeux', 'trois'],
  );
});

test('millions of blank lines are one line, under a small heap', async () => {
  const project = projectOf([[`un${'\n'.repeat(3_000_000)}deux`]], { unique: { use: 'dedup', from: 'crawl' } });
  project.env.NODE_OPTIONS = '--max-old-space-size=96';
  await project.run();
  assert.is((await project.cat('unique'))[0].text, 'un\n\ndeux');
});

test('millions of lines go through several partitions under a small heap', async () => {
  const LINES = 750_000;
  const pagesFrom = (first: number) =>
    Array.from({ length: LINES / 1000 }, (_, page) =>
      Array.from({ length: 1000 }, (_, line) => (first + page * 1000 + line).toString(36)).join('\n'),
    );
  const project = projectOf([pagesFrom(0), pagesFrom(LINES - 1500), pagesFrom(2 * LINES)], {
    unique: { use: 'dedup', from: 'crawl' },
  });
  project.env.NODE_OPTIONS = '--max-old-space-size=96';
  const { unique } = await project.run();
  assert.equal([unique.counts['lines removed'], unique.dropped], [{ duplicate: 1500 }, { duplicate: 1 }]);
  assert.ok(unique.ran > 8, 'one partition would take 8 tasks');
});

test("the CCNet form has the hashes that CCNet's own code gives", () => {
  const hashOf = (text: string) => createHash('sha1').update(dedupForm(text)).digest('hex').slice(0, 16);
  assert.equal(['  L’Été 2019 : « déjà » !\t', "L'été 1984", '« »', 'Œuvre à 12 € — fin…\nSuite'].map(hashOf), [
    '58f21d1ac671142c',
    'c8ea2136bed6e38f',
    'b858cb282617fb09',
    '8856973b5153fa13',
  ]);
  assert.is(PUNCTUATION.size, 34);
});

test.run();
