import { existsSync, readdirSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { publicMessage, withoutContacts } from '../../report/privacy.js';
import { Project } from '../support/project.js';

const INDEX = new URL('../../dist/api/index.js', import.meta.url);
const FILTER = `import { defineFilter } from '${INDEX}';
export default defineFilter({ name: 'discreet', judgeDocument: ({ text }) => (text.includes('malade') ? 'health' : undefined) });`;
const PAGE = 'artifacts/reports/pipeline.html';

/** Gives `table2` a row, so that the report has files. */
const dataset = { use: 'dataset', format: 'conllu', train: 'tiny.conllu' };
const CONLLU = '1\tBrie\tbrie\tNOUN\t_\t_\t0\troot\t_\t_\n\n';

test("what a user's filter removed is quoted only with keep-rejected, and no contact or absolute path is", async () => {
  const rows = [
    { text: 'Odile est malade.' },
    { text: 'Odile est malade.' },
    {
      text: `${'Le lait caille. '.repeat(25)}Voir : odile.ferme@laiterie.example`,
      url: 'https://odile:sesame@a.example/',
    },
    { text: 'Appelez la cave au +33 4 79 00 11 22.', url: 'https://a.example/?to=odile%40laiterie.example' },
  ];
  const project = new Project(
    {
      docs: { use: 'read', files: '*.jsonl' },
      unique: { use: 'dedup', from: 'docs', unit: 'document' },
      above: { use: 'where', from: 'unique', keep: 'score > 0' },
      aside: { use: 'where', from: 'unique', keep: 'score > 2' },
      mine: { use: './discreet.mjs', from: 'above' },
      beside: { use: 'compact', from: 'docs' },
    },
    {
      'a.jsonl': rows.map((row) => JSON.stringify({ ...row, score: 1 })).join('\n'),
      'empty.jsonl': '',
      'discreet.mjs': FILTER,
    },
  );
  await project.succeed('run', 'pipeline.yaml', '--workers', '1', '--report');
  const samples = readdirSync(project.at('artifacts/reports/samples'));
  const written = [PAGE, ...samples.map((name) => `artifacts/reports/samples/${name}`)].map((name) =>
    project.read(name),
  );
  for (const secret of ['malade', 'odile', 'sesame', '79 00', project.folder]) assert.not.match(written.join(), secret);
  assert.match(project.read(PAGE), 'Appelez la cave au [number].');
  assert.match(project.read(PAGE), 'warning: empty.jsonl: the file is empty');

  await project.succeed('report', 'pipeline.yaml', 'docs');
  assert.not.match(project.read('artifacts/reports/pipeline-only-docs.html'), 'malade');
  await project.succeed('run', 'pipeline.yaml', '--workers', '1', '--report', '--set', 'mine.keep-rejected=true');
  assert.match(project.read(PAGE), /document: health.*?Odile est malade/s);
});

test('contacts are hidden however they are written, and dates, hashes and URLs stay', () => {
  for (const number of [
    '06.12.34.56.78',
    '(415) 555-0132',
    '555-0132',
    '+49 (0)30/1234567',
    '０３－１２３４－５６７８',
  ])
    assert.is(withoutContacts(`tél${number}!`), 'tél[number]!');
  for (const address of ['zoé+x@crème.example', 'zoe [at] creme [dot] example'])
    assert.is(withoutContacts(`<${address}>`), '<[e-mail]>');
  const harmless = 'de 1914-1918 au 2024-01-15 10:30, 12 500 m, 3f2a1234567b9c0d, https://a.example/b/c et/ou x';
  assert.is(publicMessage(harmless, '/home/zoe'), harmless);
  assert.is(publicMessage('/home/zoe/in/a.txt:3: see "/mnt/raw/b.txt"', '/home/zoe'), 'in/a.txt:3: see "…/b.txt"');
});

test('a report replaces and removes only what it wrote', async () => {
  const files = 'artifacts/reports/pipeline.files';
  const project = new Project(
    { data: dataset, counts: { use: 'stats', from: 'data' } },
    { 'tiny.conllu': CONLLU, 'thesis.html': '<p>mine</p>' },
  );
  const refusal = async (...args: string[]) => (await project.affinage('report', 'pipeline.yaml', ...args)).stderr;
  await project.succeed('run', 'pipeline.yaml', '--workers', '1', '--report');
  project.write(`${files}/notes.md`, 'mine');
  project.write(`${files}/table2.tex`, 'polished');
  assert.match(await refusal(), 'table2.tex is yours');
  await project.succeed('report', 'pipeline.yaml', 'data', '--out', PAGE);
  assert.equal(readdirSync(project.at(files)), ['.affinage-report', 'notes.md', 'table2.tex']);
  assert.is(project.read(`${files}/table2.tex`), 'polished');

  project.write(PAGE, project.read(PAGE).replace('<main>', '<main>My remarks'));
  assert.match(await refusal(), 'pipeline.html changed after affinage wrote it');
  assert.match(await refusal('--out', 'thesis.html'), 'thesis.html exists, and is not a report');
  assert.match(await refusal('--out', 's3://dairy/page.html'), 'the scheme s3:// is not supported');
  assert.is(project.read('thesis.html'), '<p>mine</p>');
  assert.not.ok(existsSync(project.at('thesis.files')));
});

test.run();
