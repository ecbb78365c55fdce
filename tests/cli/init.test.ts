import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { patternsOf } from '../../dist/cli/init/patterns.js';
import { select } from '../../dist/cli/init/selection.js';
import { init } from '../../dist/cli/init.js';
import { ENGLISH, GERMAN, LID_MODEL } from '../support/fasttext.js';
import { Project } from '../support/project.js';
import { jsonLines } from '../support/prose.js';

test('init writes a pipeline that runs, whatever the files are called', async () => {
  const folder = 'my [texts] ${x}: #1';
  const project = new Project(undefined, {
    [`${folder}/a.jsonl`]: jsonLines([GERMAN, ENGLISH]),
    [`${folder}/b.jsonl`]: jsonLines([GERMAN]),
    [`${folder}/notes.md`]: '',
  });
  const said = await project.succeed('init', folder, '--language', 'DE', '--detector', LID_MODEL);
  assert.match(said, /Taken: .*a.jsonl, .*b.jsonl\n {2}Left out .*notes.md/);
  assert.match(parse(project.read('pipeline.yaml')).vars.files, /\/\*\.jsonl$/);
  const { filtered, unique } = await project.run('unique', '--workers', '1');
  assert.equal([filtered.rows, unique.rows], [2, 1]);
});

test('init refuses what it cannot use, and writes over nothing', async () => {
  const project = new Project(undefined, { 'a.wet': '', 'b.txt': '', 'c.pdf': '', 'mine.yaml': '' });
  const refusal = (files: string[], language = 'es', output = 'new.yaml') =>
    init(
      files.map((file) => project.at(file)),
      { language, output: project.at(output) },
    ).catch(String);
  assert.match(await refusal(['a.wet'], 'es', 'mine.yaml'), /UsageError: .*mine.yaml exists/);
  assert.match(await refusal(['a.wet'], 'spnish'), 'does not know the language "spnish"');
  assert.match(await refusal(['a.wet', 'b.txt']), 'need different readers');
  assert.match(await refusal(['c.pdf']), 'its extension is none of');
  assert.match(await refusal(['*.xml']), 'no file matches');
});

test('init exports to a folder that is not in use, and takes no scheme for a path', async () => {
  const project = new Project(undefined, { 'corpus/part-00000-of-00001.jsonl': jsonLines([GERMAN]) });
  const init = (output: string) =>
    project.affinage('init', 'corpus', '--language', 'de', '--detector', LID_MODEL, '--output', output);
  assert.match((await init('first.yaml')).stdout, 'exports to corpus-2/');
  await init('second.yaml');
  assert.is(parse(project.read('second.yaml')).stages.corpus.to, 'corpus-3');
  const { stderr } = await project.affinage('run', 'first.yaml', '--set', 'corpus.to=corpus');
  assert.match(stderr, 'would read corpus/part-00000-of-00001.jsonl');
  assert.match((await init('s3://dairy/p.yaml')).stderr, 'the scheme s3:// is not supported');
});

const WRAPPED = `Le bac traversait le fleuve deux fois par jour, et le passeur ne
parlait jamais. Un matin de brume, il demanda pourtant à la jeune
femme :

— Où ?
`;

test('init finds the corpus in a folder, and what one document is', async () => {
  const sentence = 'Le bac traverse le fleuve deux fois par jour, même en hiver.\n';
  const cases: [Record<string, string>, object][] = [
    [{ 'y=1/a.jsonl': '{"text": "a"}', 'y=2/b.jsonl': '', _SUCCESS: '' }, { files: ['in'] }],
    [
      { 'a.txt': WRAPPED, 'b.txt': WRAPPED, 'README.txt': '', 'index.csv': 'file,year\na.txt,1900\n', 'a.jpg': '' },
      { files: ['in/*.txt', '!in/README.txt'], document: 'file', left: 3 },
    ],
    [
      { 'a.txt': sentence.repeat(9), 'md5sums.txt': '' },
      { files: ['in/a.txt'], left: 1 },
    ],
    [{ 'a.txt': `${sentence}${sentence}\n`.repeat(9) }, { files: ['in/a.txt'], document: 'paragraph' }],
    [{ 'a.csv': `n;titre;avis\n1;Le bac;${sentence}` }, { files: ['in/a.csv'], textColumn: 'avis' }],
    [{ 'AA/wiki_00': `<doc id="1" url="u" title="Bac">\n${WRAPPED}</doc>\n` }, { files: ['in'] }],
  ];
  for (const [files, expected] of cases) {
    const project = new Project();
    for (const [name, content] of Object.entries(files)) project.write(`in/${name}`, content);
    const selection = await select([project.at('in')]);
    const { document, textColumn, left } = selection;
    assert.equal(
      { files: patternsOf(selection, project.folder), document, textColumn, left: left.size },
      { document: undefined, textColumn: undefined, left: 0, ...expected },
    );
  }
});

test('a table with no header and a Hive text table are refused, and an empty export is warned of', async () => {
  const project = new Project(undefined, {
    'bare.csv': `1,"${GERMAN}"\n2,"${GERMAN}"\n`,
    'hive/000000_0': `1\x01${GERMAN}\n`,
    'german.txt': `${GERMAN}\n`,
  });
  const init = (files: string) => project.affinage('init', files, '--language', 'fi', '--detector', LID_MODEL);
  assert.match((await init('bare.csv')).stderr, /bare\.csv: its first row holds text/);
  assert.match((await init('hive')).stderr, /000000_0.*a Hive text table/);
  await init('german.txt');
  assert.equal((await project.run()).corpus.warnings, ['the export is empty, since no row reached it']);
});

test.run();
