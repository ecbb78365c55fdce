import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project } from '../../support/project.js';
import { jsonLines } from '../../support/prose.js';
import { byteLevelJson } from '../../support/tokenizers.js';

const [A, B, LF, TWO_LF, BOS, EOS, TURN] = [0x61, 0x62, 0x0a, 256, 257, 258, 262];
const added = ['<s>', '</s>', '<pad>', '<unk>', '<mask>', '<turn>'].map((content) => ({ content, special: true }));
const json = byteLevelJson({ merges: [['Ċ', 'Ċ']], added });

const COMMIT = 'c'.repeat(40);
const config = JSON.stringify({ bos_token: null, eos_token: { content: '<turn>' } });
let requests = 0;
const hub = createServer(({ url = '' }, response) => {
  requests++;
  response.writeHead(200, { 'x-repo-commit': COMMIT }).end(url.endsWith('tokenizer_config.json') ? config : json);
});
await once(hub.listen(0, '127.0.0.1'), 'listening');

const tokenize = (more: object) => ({ use: 'tokenize', from: 'read', tokenizer: 'bpe.json', ...more });
const project = new Project(
  {
    read: { use: 'read', files: 'a.jsonl' },
    whole: tokenize({ bos: true, eos: true, columns: 'all' }),
    lines: { use: 'tokenize', from: 'read', hub: 'org/model', unit: 'line', eos: true, columns: ['text'] },
    packed: { use: 'pack', from: 'whole', validation: 0 },
    rows: { use: 'export', from: 'whole', to: 'whole.jsonl' },
    'rows-of-lines': { use: 'export', from: 'lines', to: 'lines.jsonl' },
    text: { use: 'export', from: 'whole', format: 'text', to: 'whole.txt' },
    named: tokenize({ eos: '<end>' }),
    own: tokenize({ tokenizer: 'bare.json', bos: true }),
    column: tokenize({ columns: ['urls'] }),
  },
  {
    'a.jsonl': jsonLines(['a\n\n\nb', '</s>']),
    'bpe.json': json,
    'bare.json': byteLevelJson({}),
    // This cache lacks the file that names the end token, so the hub must still be asked.
    'hub/models--org--model/refs/main': COMMIT,
    [`hub/models--org--model/snapshots/${COMMIT}/tokenizer.json`]: json,
  },
);
const endpoint = `http://127.0.0.1:${(hub.address() as AddressInfo).port}`;
project.env = { HF_ENDPOINT: endpoint, HF_HUB_CACHE: project.at('hub'), HF_HUB_OFFLINE: '', no_proxy: '127.0.0.1' };

/** One run serves every test here. */
const { stdout, stderr } = await project.affinage('run', 'pipeline.yaml', '--keep-going', '--workers', '1');

const rowsIn = (file: string) =>
  project
    .read(file)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test.after(() => {
  hub.close().closeAllConnections();
});

test('a document keeps its line feeds, gets each marker once, and cannot spell one', () => {
  const [whole, spelt] = rowsIn('whole.jsonl');
  assert.equal(whole, { id: whole.id, bytes: 5, ids: [BOS, A, TWO_LF, LF, B, EOS], line_ends: [3, 3, 4, 6], url: '' });
  assert.equal(spelt.ids, [BOS, ...Buffer.from('</s>'), EOS]);
  assert.match(stdout + stderr, 'whole, tokens: bos <s> (id 257) 2, eos </s> (id 258) 2');
});

test('a text export has every id, and pack does not double the markers', async () => {
  assert.is(project.read('whole.txt'), '257 97 256\n10\n98 258\n\n257 60 47 115 62 258\n\n');
  const [{ ids }] = await project.cat('packed');
  assert.equal(ids, [BOS, A, TWO_LF, EOS, LF, EOS, B, EOS, ...Buffer.from('</s>'), EOS]);
});

test('a tokenizer from the hub has the end token that its repository names, and is fetched once', async () => {
  const [lines] = rowsIn('lines.jsonl');
  assert.equal(lines, { id: lines.id, bytes: 5, ids: [A, B, TURN], line_ends: [1, 1, 1, 3], text: 'a\n\n\nb' });
  requests = 0;
  const { meta } = JSON.parse(readFileSync(join(await project.path('lines'), '_manifest.json'), 'utf8'));
  assert.equal([meta, requests], [{ highestId: TURN, tokenizerName: 'org/model' }, 0]);
});

test('a token or a column that is not there is an error that says what is', () => {
  assert.match(stderr, 'bpe.json: it has no token "<end>", which "eos" names. Its special tokens are <s>, </s>');
  assert.match(stderr, 'bare.json: it has no start token of a usual name');
  assert.match(stderr, 'the documents have no column "urls". Did you mean "url"?');
});

test.run();
