import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { byteLevelTokenizer } from '../../support/examples.js';
import { LID_MODEL } from '../../support/fasttext.js';
import { shardsIn } from '../../support/faults.js';
import { assertNear } from '../../support/near.js';
import { Project } from '../../support/project.js';
import { prose } from '../../support/prose.js';

const jsonOf = (rows: object[]) => rows.map((row) => JSON.stringify(row)).join('\n');
const SITES = [null, '', 'a/b', 'fr', 'FR', '../x@y'];
const texts = prose(120, 1);
const web = texts
  .slice(0, 100)
  .map((text, at) => ({ id: `w${at}`, text, site: SITES[at % 6], score: at / 100, order: at }))
  .map((row, at) => ({ ...row, meta: at % 10 === 0 ? null : { side: at % 2 ? 'odd' : 'even', rank: { of: at } } }));
const FRENCH = 'Le fromage mûrit pendant plusieurs semaines dans une cave fraîche.';
const GERMAN = 'Der Käse reift mehrere Wochen lang in einem kühlen Keller.';

const project = new Project(
  {
    web: { use: 'read', files: 'web/*.jsonl' },
    wiki: { use: 'read', files: 'wiki.jsonl' },
    sites: { use: 'partition', from: 'web', by: 'site' },
    one: { use: 'where', from: 'sites@a/b', keep: 'score < 0.5' },
    spread: { use: 'stats', from: 'web', column: 'score', by: 'site' },
    nested: { use: 'stats', from: 'web', column: 'meta.rank.of', by: 'meta.side' },
    parity: { use: 'partition', from: 'web', by: 'meta.side' },
    mixed: { use: 'mix', from: ['web', 'wiki'], weights: [0.5, 0.5], size: texts.slice(0, 100).join('').length },
    sides: { use: 'split', from: 'mixed', shares: { validation: 0.3, train: 0.7 } },
    exact: { use: 'dedup', from: 'wiki', against: 'web', unit: 'document' },
    near: { use: 'near-dedup', from: 'wiki', against: ['sites@fr', 'sites@%null'] },
    two: { use: 'read', files: 'two.txt' },
    labelled: { use: 'language-filter', from: 'two', language: 'all', model: LID_MODEL },
    scored: { use: 'classify', from: 'labelled', model: LID_MODEL, label: '__label__de' },
    mapped: { use: './mapper.js', from: 'scored' },
  },
  {
    'web/0.jsonl': jsonOf(web.slice(0, 50)),
    'web/1.jsonl': jsonOf(web.slice(50)),
    'wiki.jsonl': jsonOf([...texts.slice(100, 108), texts[3], texts[4]].map((text, at) => ({ id: `k${at}`, text }))),
    'two.txt': `${FRENCH}\n${GERMAN}\n`,
    'mapper.js': `import { defineMapper } from 'affinage';
      export default defineMapper({ name: 'mine', mapDocument: (document) =>
        document.language === 'de' ? { ...document, text: 'Käse', sizes: [4n] } : undefined });`,
  },
);
const idsOf = async (stage: string) => (await project.cat(stage)).map(({ id }) => id);
let stages: Record<string, { dropped: object; counts: Record<string, object> }>;

test.before(async () => {
  stages = await project.run('--workers', '1');
});

test('the bytes are the same with four workers', async () => {
  await project.run('--workers', '4', '--artifacts', 'four');
  assert.equal(shardsIn(project, 'four'), shardsIn(project, 'artifacts'));
});

test('each value has an output of its own, in order, which other stages and trace can follow', async () => {
  const names = ['%null', '%empty', ...SITES.slice(2)];
  assert.equal(stages.sites.counts.outputs, Object.fromEntries(names.map((name, at) => [name, at < 4 ? 17 : 16])));
  assert.equal(
    await idsOf('sites@../x@y'),
    web.filter(({ site }) => site === '../x@y').map(({ id }) => id),
  );
  assert.equal(await idsOf('one'), ['w2', 'w8', 'w14', 'w20', 'w26', 'w32', 'w38', 'w44']);
  assert.equal(stages.one.dropped, { condition: 9 });
  const trace = await project.succeed('trace', 'pipeline.yaml', 'w2', 'one', 'sides');
  assert.match(trace, /sites +went to the output "a\/b"\none +kept/);
  assert.match(await project.fail(1, 'one', '--set', 'one.from=sites@de'), '"sites" has no output "de"');
});

test('stats gives the spread of a column in each group', async () => {
  const row = (await project.cat('spread')).find(({ group }) => group === 'FR');
  assert.equal([row.documents, row.nulls, row.min, row.p50, row.max], [16, 0, 0.04, 0.46, 0.94]);
  assertNear(row.mean, 0.49, 1e-9);
});

test("a struct's field is measured and sorted by like a column", async () => {
  assert.equal(stages.parity.counts.outputs, { '%null': 10, even: 40, odd: 50 });
  const rows = (await project.cat('nested')).map(({ group, nulls, min, max }) => [group, nulls, min, max]);
  assert.equal(rows, [
    ['odd', 0, 1, 99],
    ['even', 0, 2, 98],
    [null, 10, null, null],
  ]);
});

test('a mix has its shares of bytes, is shuffled, and its copies all fall on one side of a split', async () => {
  const rows = await project.cat('mixed');
  const bytesOf = (name: string) =>
    Buffer.byteLength(rows.flatMap(({ source, text }) => (source === name ? text : [])).join(''));
  assertNear(bytesOf('wiki') / bytesOf('web'), 1, 0.06);
  assert.is(new Set(rows.slice(0, 12).map(({ source }) => source)).size, 2);
  assert.ok(rows.every(({ id, order }) => order === (id.startsWith('w') ? Number(id.slice(1)) : null)));
  assert.match(
    Object.keys(stages.mixed.counts['bytes of text'])[1],
    /^wiki \(50\.0% asked, [\d.]+% given, [45]\.\d\d passes\)$/,
  );
  const [train, validation] = [await project.cat('sides@train'), await project.cat('sides@validation')];
  assert.is(train.length + validation.length, rows.length);
  assertNear(validation.length / rows.length, 0.3, 0.2);
  assert.not(validation.some(({ text }) => train.some((row) => row.text === text)));
});

test('against removes what an earlier corpus has, and gives only new rows', async () => {
  assert.equal(await idsOf('exact'), ['k0', 'k1', 'k2', 'k3', 'k4', 'k5', 'k6', 'k7']);
  assert.equal((await idsOf('near')).slice(7), ['k7', 'k9']);
});

test('annotations, a score for a label that loses, and a mapper all travel as columns', async () => {
  const [french, german] = await project.cat('mapped');
  assert.equal([french.language, french.text, french.sizes], ['fr', FRENCH, null]);
  assert.equal([german.language, german.text, german.sizes], ['de', 'Käse', [4]]);
  assert.ok(french.score > 0 && french.score < 0.05 && french.language_score > 0.9);
  assert.is(german.score, german.language_score);
});

test('bad shares, an empty source, a missing label and a misspelt column are each one message', async () => {
  assert.match(await project.fail(2, '--set', 'sides.shares.train=0.5'), 'they add up to 0.8, and must add up to 1');
  assert.match(
    await project.fail(1, 'mixed', '--set', 'mixed.from=[web, one]', '--set', 'one.keep=score > 1'),
    '"one" has no text',
  );
  assert.match(await project.fail(2, '--set', 'scored.label=german'), 'has no label "german"');
  assert.match(await project.fail(2, 'one', '--set', 'one.keep=scor > 1'), /names "scor".*score \(double\)/);
});

test('Hive folders and a card replace those of the export before, and nothing else', async () => {
  const others = JSON.parse(project.read('pipeline.yaml')).stages;
  project.stages({ ...others, out: { use: 'export', from: 'web', to: 'out', 'partition-by': 'site', card: true } });
  await project.run('out');
  const folders = ['', '%2E.%2Fx%40y', 'FR', '__HIVE_DEFAULT_PARTITION__', 'a%2Fb', 'fr'].map(
    (value) => `site=${value}`,
  );
  assert.equal(readdirSync(project.at('out')).sort(), ['.affinage-export', 'README.md', ...folders]);
  assert.is(project.read('out/site=FR/part-00000-of-00001.jsonl').split('\n').length, 17);
  project.write('out/site=fr/notes.md', 'mine');
  await project.run('out', '--set', 'out.from=one');
  assert.equal(readdirSync(project.at('out')).sort(), ['.affinage-export', 'README.md', 'site=a%2Fb', 'site=fr']);
  assert.equal(readdirSync(project.at('out/site=fr')), ['notes.md']);
  assert.match(
    project.read('out/README.md'),
    /config_name: "a%2Fb".*\| `one` \| 17 \| 8 \| `condition` 9 \|.*`web\/1\.jsonl`/s,
  );
});

test("token files take their width from the highest id, and are laid out as their trainers' readers expect", async () => {
  const tokens = { use: 'tokenize', from: 'text', tokenizer: 'narrow.json', eos: true };
  const exporter = (from: string, format: string) => ({ use: 'export', from, format, to: `${from}-${format}` });
  const trainers = new Project(
    {
      text: { use: 'read', files: 'a.txt' },
      narrow: tokens,
      wide: { ...tokens, tokenizer: 'wide.json' },
      ...{ a: exporter('narrow', 'megatron'), b: exporter('wide', 'megatron'), c: exporter('wide', 'nanotron') },
    },
    { 'a.txt': 'le\nAB\n', 'narrow.json': byteLevelTokenizer(), 'wide.json': byteLevelTokenizer(65_536) },
  );
  await trainers.run();
  const part = (folder: string, ending: string) =>
    new Uint8Array(readFileSync(trainers.at(`${folder}/part-00000-of-00001.${ending}`)));
  assert.equal([...new Uint16Array(part('narrow-megatron', 'bin').buffer)], [256, 257, 65, 66, 257]);
  assert.equal([...new Int32Array(part('wide-megatron', 'bin').buffer)], [256, 65_536, 65, 66, 65_536]);
  const index = part('wide-megatron', 'idx');
  assert.equal([index.length, index[17], ...new BigInt64Array(index.buffer.slice(42))], [82, 4, 0n, 8n, 0n, 1n, 2n]);
  assert.equal([...new BigInt64Array(part('wide-nanotron', 'ds.index').buffer)], [2n, 5n]);
  assert.match(Buffer.from(part('wide-nanotron', 'ds.metadata')).toString(), /\|4\n5\n/);
});

test.run();
