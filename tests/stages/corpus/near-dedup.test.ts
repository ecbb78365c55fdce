import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../../lib/algorithms/random.js';
import { Project } from '../../support/project.js';
import { wetFile } from '../../support/wet.js';

const random = new Random(1);
const words = (count: number) =>
  Array.from({ length: count }, () => String.fromCharCode(...[0, 0, 0, 0].map(() => 97 + random.below(26))));
const stages = { crawl: { use: 'crawl-sample', files: '*.wet' }, distinct: { use: 'near-dedup', from: 'crawl' } };

test('the first of a cluster survives, across files, chains and thousands of copies', async () => {
  const long = words(500);
  // Each version is close to the next, but the first and the last share nothing.
  const versions = Array.from({ length: 51 }, (_, step) => long.slice(5 * step, 5 * step + 250).join(' '));
  const [page, other] = [words(100).join(' '), words(100).join(' ')];
  const project = new Project(stages, {
    'a.wet': wetFile('a', [versions[0], versions[50], page, `${page} fin`]),
    'b.wet': wetFile('b', [...Array(3000).fill(page.toUpperCase()), other]),
    'c.wet': wetFile('c', [other, ...versions.slice(1, 50)]),
  });
  assert.equal((await project.run()).distinct.dropped, { 'near-duplicate': 3052 });
  const ids = (await project.cat('distinct')).map(({ id }) => id);
  assert.equal(ids, ['<urn:a:0>', '<urn:a:2>', '<urn:b:3000>']);
});

test('no copies, or no rows, is no fault', async () => {
  const none = { use: 'quality-filter', from: 'crawl', language: 'fr' };
  const project = new Project(
    { ...stages, none, still: { use: 'near-dedup', from: 'none' } },
    { 'a.wet': wetFile('a', [words(20).join(' '), '!']), 'b.wet': wetFile('b', [words(20).join(' '), '?']) },
  );
  const { distinct, still } = await project.run();
  assert.equal([distinct.rows, still.rows], [4, 0]);
});

test('timetables with other figures both stay, and blank documents do not', async () => {
  const timetable = () =>
    Array.from({ length: 40 }, () => `train ${random.below(9000)} voie ${random.below(20)}`).join('\n');
  const first = timetable();
  const project = new Project(stages, { 'a.wet': wetFile('a', [first, timetable(), ' \n ', first]) });
  assert.equal((await project.run()).distinct.dropped, { empty: 1, 'near-duplicate': 1 });
});

test.run();
