import { readdirSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../../lib/algorithms/random.js';
import { Project } from '../../support/project.js';
import { jsonLines, prose } from '../../support/prose.js';

const random = new Random(1);
const tokensOf = (pieces: number) => ({
  docs: { use: 'read', files: 'docs.jsonl' },
  vocab: { use: 'train-tokenizer', from: 'docs', pieces, 'allow-fewer': true },
  tokens: { use: 'tokenize', from: 'docs', tokenizer: 'vocab' },
});

test('Thai and Japanese are masked in short runs, and a vocabulary that lacks their script is refused', async () => {
  const words = ['แมว', 'กิน', 'ปลา', 'บ้าน', '猫', 'が', '魚', 'を', '食べる', '。'];
  const texts = Array.from({ length: 40 }, () => Array.from({ length: 150 }, () => words[random.below(10)]).join(''));
  const project = new Project(
    {
      ...tokensOf(50),
      packed: { use: 'pack', from: 'tokens', length: 64, fill: 'words' },
      masked: { use: 'mask', from: 'packed' },
      french: { use: 'read', files: 'french.jsonl' },
      unknown: { use: 'tokenize', from: 'french', tokenizer: 'vocab' },
      mixed: { use: 'tokenize', from: ['docs', 'french'], tokenizer: 'vocab' },
    },
    { 'docs.jsonl': jsonLines(texts), 'french.jsonl': jsonLines(['bonjour madame']) },
  );
  assert.equal((await project.run('masked', 'mixed')).mixed.counts.tokens, { unknown: 2 });
  for (const { ids, positions } of (await project.cat('masked')).filter(({ ids }) => ids.length > 40))
    assert.ok(positions.length > 0 && positions.length < 0.35 * ids.length, `${positions.length} of ${ids.length}`);
  assert.match(await project.fail(1, 'unknown'), /8\d% of the text becomes unknown tokens/);
  assert.equal(
    readdirSync(await project.path('tokens')).filter((name) => !name.startsWith('_')),
    ['part-00000.parquet'],
  );
});

test('copies of a text fall in one split, and documents that share an id are drawn apart', async () => {
  const texts = [...new Set(prose(150))].map((text) => text.padEnd(100, ' la').slice(0, 100));
  const sharing = (some: string[]) => some.map((text) => JSON.stringify({ id: 'same', text })).join('\n');
  const project = new Project(
    {
      ...tokensOf(60),
      packed: { use: 'pack', from: 'tokens', length: 512, validation: 0.3 },
      shared: { use: 'read', files: 'shared/*.jsonl' },
      few: { use: 'sample', from: 'shared', size: 300 },
      more: { use: 'sample', from: 'shared', size: 6000 },
    },
    {
      'docs.jsonl': jsonLines([...texts, ...texts]),
      'shared/all.jsonl': sharing(texts),
      ...Object.fromEntries(texts.slice(0, 8).map((text, at) => [`shared/${at}.jsonl`, sharing([text])])),
    },
  );
  await project.run();
  const linesOf = (rows, split: string) =>
    new Set(rows.filter((row) => row.split === split).flatMap(({ ids }) => `,${ids.slice(1)},`.split(/(?<=,)2(?=,)/)));
  const packed = await project.cat('packed');
  const [train, validation] = ['train', 'validation'].map((split) => linesOf(packed, split));
  assert.ok(validation.size > 20);
  assert.equal(
    [...validation].filter((line) => line !== ',' && train.has(line)),
    [],
  );
  for (const [stage, size] of [
    ['few', 300],
    ['more', 6000],
  ] as const) {
    const bytes = Buffer.byteLength((await project.cat(stage)).map(({ text }) => text).join(''));
    assert.ok(bytes >= size && bytes < size + 120, `${bytes} bytes`);
  }
});

test.run();
