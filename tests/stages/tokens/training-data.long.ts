import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CORPUS_STAGES, crawlFiles, USER_FILES } from '../../support/corpus.js';
import { Project } from '../../support/project.js';
import { wetFile } from '../../support/wet.js';

const LENGTH = 64;
const stages = {
  ...CORPUS_STAGES,
  packed: { ...CORPUS_STAGES.packed, length: LENGTH },
  filled: { ...CORPUS_STAGES.packed, length: LENGTH, fill: 'words' },
  pieces: { use: 'mask', from: 'packed', unit: 'subword' },
  more: { use: 'sample', from: 'unique', size: '80kB' },
  other: { use: 'sample', from: 'unique', size: '40kB', seed: 2 },
};
const odd = wetFile('odd', [`${'contrat'.repeat(60)}\n\nle <mask> 漢字 du con漢trat ${'salarié '.repeat(30)}`]);
const project = new Project(stages, { ...crawlFiles(3, 250), 'crawl/odd.wet': odd, ...USER_FILES });

const known = new Map();
const rows = (stage: string) => known.get(stage) ?? known.set(stage, project.cat(stage)).get(stage);
let pieces: string[];
const isSpecial = (id: number) => /^<.*>$/.test(pieces[id]);
const startsWord = (id: number) => pieces[id].startsWith('▁');
const near = (value: number, expected: number, margin: number) =>
  assert.ok(Math.abs(value - expected) < margin, `${value} is not near ${expected}`);

test.before(async () => {
  await project.run();
  pieces = (await project.cat('vocab')).map((row) => row.piece);
});

test('stats gives the counts and nearest-rank quantiles of the rows', async () => {
  const lengths = (await rows('tokens')).map((row) => row.ids.length).sort((a, b) => a - b);
  const rank = (percent: number) => lengths[Math.ceil((percent * lengths.length) / 100) - 1];
  const bytes = Buffer.byteLength((await rows('unique')).map((row) => row.text).join(''));
  const tokens = lengths.reduce((total, length) => total + length);
  assert.equal(await rows('table1'), [
    { documents: lengths.length, bytes, tokens, p5: rank(5), p50: rank(50), p95: rank(95) },
  ]);
});

test('a sample just reaches its size, keeps the order, nests in a larger one and follows its seed', async () => {
  const [all, part, more, other] = await Promise.all(['unique', 'part', 'more', 'other'].map(rows));
  const sizes = part.map((row) => Buffer.byteLength(row.text));
  const bytes = sizes.reduce((total, size) => total + size);
  assert.ok(bytes >= 40_000 && bytes < 40_000 + Math.max(...sizes));
  const within = (larger) => larger.filter((row) => part.some(({ id }) => id === row.id));
  assert.equal(within(all), part);
  assert.equal(within(more), part);
  assert.ok(within(other).length < part.length / 2);
  assert.match(
    await project.fail(1, 'part', '--set', 'part.size=4GB'),
    /4\.0 GB was asked for, but its input has only/,
  );
});

test('compact keeps the rows and their order, in fewer shards', async () => {
  assert.equal(await rows('full'), await rows('part'));
  assert.equal(readdirSync(await project.path('full')), ['_manifest.json', 'part-00000.parquet']);
});

for (const stage of ['packed', 'filled']) {
  test(`${stage}: no token is lost or invented, and no document is in both splits`, async () => {
    const [documents, sequences] = [await rows('tokens'), await rows(stage)];
    const [bos, eos] = [pieces.indexOf('<s>'), pieces.indexOf('</s>')];
    const unpacked = { train: [], validation: [] };
    for (const { ids, split } of sequences) {
      assert.ok(ids.length <= LENGTH && ids.lastIndexOf(bos) === 0 && ids.at(-1) === eos);
      unpacked[split].push(...ids.filter((id) => id !== bos && id !== eos));
    }
    // Each document must be next in line in one split or the other.
    let heldOut = 0;
    for (const { ids } of documents) {
      const split = ['train', 'validation'].find((name) => ids.every((id, at) => unpacked[name][at] === id));
      unpacked[split].splice(0, ids.length);
      if (split === 'validation') heldOut++;
    }
    assert.equal(unpacked, { train: [], validation: [] });
    near(heldOut / documents.length, 0.1, 0.04);
    assert.is(new Set(sequences.map(({ id }) => id)).size, sequences.length);
    const cutInWord = sequences.filter(({ id, ids }) => !startsWord(ids[1]) && !id.startsWith('<urn:odd'));
    assert.equal(cutInWord, []);
  });
}

for (const stage of ['pieces', 'masked']) {
  test(`${stage}: masks pick 15%, split it 80/10/10 and spare special tokens`, async () => {
    const count = { tokens: 0, picked: 0, masked: 0, same: 0 };
    for (const { ids, positions, replacements } of await rows(stage)) {
      count.tokens += ids.filter((id) => !isSpecial(id)).length;
      count.picked += positions.length;
      for (const [index, at] of positions.entries()) {
        assert.not(isSpecial(ids[at]));
        if (pieces[replacements[index]] === '<mask>') count.masked++;
        else assert.not(isSpecial(replacements[index]));
        if (replacements[index] === ids[at]) count.same++;
      }
    }
    near(count.picked / count.tokens, 0.15, 0.006);
    near(count.masked / count.picked, 0.8, 0.02);
    near(count.same / count.picked, 0.1, 0.015);
  });
}

test('whole-word masks never take half a word, and subword masks do', async () => {
  const halvesIn = ({ ids, positions }) =>
    ids.some(
      (id, at) =>
        at > 0 &&
        !startsWord(id) &&
        !isSpecial(id) &&
        !isSpecial(ids[at - 1]) &&
        positions.includes(at) !== positions.includes(at - 1),
    );
  assert.not((await rows('masked')).some(halvesIn));
  assert.ok((await rows('pieces')).some(halvesIn));
});

test('shard shuffles across the corpus, into a folder for each split', async () => {
  const [masked, shuffled] = [await rows('masked'), await rows('shards')];
  const byId = (sequences) => sequences.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  assert.equal(byId(shuffled), byId(masked));
  near(shuffled.slice(0, 300).filter(({ id }) => id.startsWith('<urn:f2')).length / 300, 1 / 3, 0.1);
  const folder = await project.path('shards');
  assert.equal(readdirSync(folder), ['_manifest.json', '_tokenizer.json', 'train', 'validation']);
  const { shards } = JSON.parse(readFileSync(join(folder, '_manifest.json'), 'utf8'));
  assert.is(shards.at(-1).rows, masked.filter(({ split }) => split === 'validation').length);
});

test('a filter that keeps nothing gives empty shards, and train says that it has no data', async () => {
  project.stages({
    ...stages,
    none: { use: './length-filter.js', from: 'crawl', min: 1e9 },
    tokens: { ...stages.tokens, from: 'none' },
    model: { use: 'train', from: 'shards', size: 'tiny' },
  });
  assert.match(await project.fail(1, 'model'), /stage "model": it has no data/);
  assert.equal(await project.cat('masked'), []);
  assert.equal(readdirSync(join(await project.path('shards'), 'validation')), ['part-00000.parquet']);
});

test.run();
