import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer as Oracle } from 'tokenizers';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project } from '../../support/project.js';
import { jsonLines, prose } from '../../support/prose.js';
import { sentencePieceModel } from '../../support/tokenizers.js';

const read = { use: 'read', files: '*.jsonl' };

test('a trained vocabulary has the size asked for, loads in Hugging Face tokenizers, and encodes each line', async () => {
  const texts = [...prose(200), `${prose(2, 2).join('\n\n')}\n`];
  const project = new Project(
    {
      read,
      vocab: { use: 'train-tokenizer', from: 'read', pieces: 100 },
      tokens: { use: 'tokenize', from: 'read', tokenizer: 'vocab' },
    },
    { 'a.jsonl': jsonLines(texts.slice(0, 100)), 'b.jsonl': jsonLines(texts.slice(100)) },
  );
  await project.run();
  const [pieces, tokens, folder] = await Promise.all([
    project.cat('vocab'),
    project.cat('tokens'),
    project.path('tokens'),
  ]);
  const specials = [0, 1, 2, 3, 99].map((id) => pieces[id].piece);
  assert.equal([pieces.length, ...specials], [100, '<s>', '<pad>', '</s>', '<unk>', '<mask>']);

  const oracle = Oracle.fromFile(join(folder, '_tokenizer.json'));
  assert.equal((await oracle.encode('le', 'la')).getTokens(), ['<s>', '▁le', '</s>', '</s>', '▁la', '</s>']);
  for (const [row, text] of texts.entries()) {
    const lines = await oracle.encodeBatch(text.split('\n'), { addSpecialTokens: false });
    const ids: number[] = [];
    const ends = lines.map((line) => ids.push(...line.getIds()));
    assert.equal(tokens[row], { id: tokens[row].id, bytes: Buffer.byteLength(text), ids, line_ends: ends });
  }
});

test('a document past the limit is refused by its id', async () => {
  const project = new Project(
    { read, tokens: { use: 'tokenize', from: 'read', tokenizer: 'sp.model' } },
    {
      'a.jsonl': JSON.stringify({ id: 'saga', text: 'ab '.repeat(8_000_001) }),
      'sp.model': sentencePieceModel({ ab: -1 }),
    },
  );
  assert.match(await project.fail(1), /"saga" passes the limit of 24(\.0)? MB/);
});

test('a SentencePiece model tokenizes, and is passed on as a tokenizer.json that does the same', async () => {
  const project = new Project(
    { read, tokens: { use: 'tokenize', from: 'read', tokenizer: 'sp.model' } },
    { 'a.jsonl': jsonLines([' ab  a ']), 'sp.model': sentencePieceModel({ '▁': -2, '▁a': -3, ab: -2.5 }) },
  );
  await project.run();
  const [[{ ids }], folder] = await Promise.all([project.cat('tokens'), project.path('tokens')]);
  const oracle = Oracle.fromString(readFileSync(join(folder, '_tokenizer.json'), 'utf8'));
  assert.equal(ids, [3, 5, 4]);
  assert.equal((await oracle.encode(' ab  a ')).getIds(), [1, ...ids, 2]);
});

test('training on too little text fails with the size that it allows, which allow-fewer then gives', async () => {
  const project = new Project(
    { read, vocab: { use: 'train-tokenizer', from: 'read' } },
    { 'a.jsonl': jsonLines(prose(5)) },
  );
  const [, most] = /vocab.*too small for 32,000 pieces: it gives (\d+) at most/.exec(await project.fail(1)) ?? [];
  assert.is((await project.run('--set', 'vocab.allow-fewer=true')).vocab.rows, Number(most));
});

test.run();
