import { Float64 } from 'apache-arrow';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../../lib/algorithms/random.js';
import { makeBatch } from '../../../lib/arrow/batches.js';
import { concatBatches, indicesWhere, takeRows } from '../../../lib/arrow/take.js';
import { schemaOf } from '../../../schemas/fields.js';
import { documentAt } from '../../../stages/corpus/near-dedup/numbering.js';
import { clusterTotals } from '../../../stages/corpus/near-dedup/sizes.js';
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
  const project = new Project(
    {
      ...stages,
      sized: { use: 'near-dedup', from: 'crawl', annotate: true },
      old: { use: 'crawl-sample', files: 'a.wet' },
      later: { use: 'crawl-sample', files: '[bc].wet' },
      fresh: { use: 'near-dedup', from: 'later', against: 'old', annotate: true },
    },
    {
      'a.wet': wetFile('a', [versions[0], versions[50], page, `${page} fin`]),
      'b.wet': wetFile('b', [...Array(3000).fill(page.toUpperCase()), other]),
      'c.wet': wetFile('c', [other, ...versions.slice(1, 50)]),
    },
  );
  assert.equal((await project.run()).distinct.dropped, { 'near-duplicate': 3052 });
  const ids = (await project.cat('distinct')).map(({ id }) => id);
  assert.equal(ids, ['<urn:a:0>', '<urn:a:2>', '<urn:b:3000>']);
  const sizesOf = async (stage: string) => (await project.cat(stage)).map((row) => [row.id, row.cluster_size]);
  assert.equal(await sizesOf('sized'), [
    [ids[0], 51],
    [ids[1], 3002],
    [ids[2], 2],
  ]);
  assert.equal(await sizesOf('fresh'), [[ids[2], 2]]);
});

test('no copies, or no rows, is no fault', async () => {
  const none = { use: 'quality-filter', from: 'crawl', language: 'fr' };
  const project = new Project(
    { ...stages, none, still: { use: 'near-dedup', from: 'none', annotate: true } },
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

test('the sizes of deep trees are right when their links lie in many partitions', async () => {
  const parents = Array.from({ length: 2000 }, (_, at) =>
    at % 500 === 0 ? -1 : at - 1 - random.below(Math.min(3, at)),
  );
  const expected = new Map();
  const rootOf = (at) => (parents[at] < 0 ? at : rootOf(parents[at]));
  const copies = [...parents.keys()].filter((at) => parents[at] >= 0);
  for (const at of copies) expected.set(rootOf(at), (expected.get(rootOf(at)) ?? 0) + 1);
  const numbered = (at) => documentAt(Math.floor(at / 100), at % 100);
  const links = makeBatch(schemaOf({ later: new Float64(), earlier: new Float64() }), {
    later: Float64Array.from(copies, numbered),
    earlier: Float64Array.from(copies, (at) => numbered(parents[at])),
  });
  const map = async (phase, batches, params) => {
    const [sent, summaries] = [{ '': [], totals: [] }, []];
    const send = (batch, channel = '') => sent[channel].push(batch);
    for (const batch of batches) phase(batch, { params, send, summarise: (summary) => summaries.push(summary) });
    return { summaries, sent: (channel = '') => sent[channel] };
  };
  const exchange = (phase, pieces, params) => {
    if (pieces.length === 0) return map(phase, [], params);
    const all = concatBatches(pieces);
    const keys = all.getChild('key').toArray();
    const partOf = (part) =>
      takeRows(
        all,
        indicesWhere(all.numRows, (row) => keys[row] >>> 30 === part),
      );
    return map(phase, [0, 1, 2, 3].map(partOf), params);
  };
  const totals = concatBatches(await clusterTotals({ map, exchange }, [], [links], 0)).toArray();
  assert.equal(new Map(totals.map(({ to, order, others }) => [100 * to + order, others])), expected);
});

test.run();
