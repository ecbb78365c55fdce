import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { reportOf } from '../support/page.js';
import { Project } from '../support/project.js';

test('the page has the evidence on a cut, the outputs of a split, the spread of a column, and what failed', async () => {
  const rows = Array.from({ length: 20 }, (_, score) => ({
    text: `text ${score + 10}`,
    score,
    kind: score % 4 ? 'a' : 'b',
  }));
  const project = new Project(
    {
      docs: { use: 'read', files: 'a.jsonl' },
      good: { use: 'where', from: 'docs', keep: "(9 < score) && kind == 'a'" },
      kinds: { use: 'partition', from: 'docs', by: 'kind' },
      rare: { use: 'where', from: 'kinds@b', keep: 'text != "text 10"' },
      spread: { use: 'stats', from: 'docs', column: 'score', by: 'kind' },
      broken: { use: 'read', files: 'b.jsonl' },
    },
    { 'a.jsonl': rows.map((row) => JSON.stringify(row)).join('\n'), 'b.jsonl': '{"text": "a"}\n{' },
  );
  const set = ['--set', `docs.files=${project.at('a.jsonl')}`];
  await project.fail(1, '--keep-going', '--workers', '1', ...set);
  const page = await reportOf(project, ...set);

  assert.equal(page('.cut > summary'), ['keep score > 9 alone removes 35.0% of the text']);
  assert.equal(
    page('.outcomes tbody tr').filter((row) => /^(5|9|15|no) /.test(row)),
    ['5 55.0% 55.0%', '9 now 40.0% 40.0%', '15 15.0% 15.0%', 'no cut 75.0% 75.0%'],
  );
  // The score 8 is nearer than 7, but its kind is what removes it.
  assert.equal(page('.cut blockquote'), ['text 20', 'text 21', 'text 19', 'text 17']);
  const [, good, kinds, rare, broken] = page('.step');
  assert.match(good, 'condition the condition is false 12 documents, 84 B 60%');
  assert.match(kinds, 'kinds@a 15 75% kinds@b 5 25%');
  assert.match(rare, /where of kinds@b.*4 documents, 80% of its input.*Dropped.*text 10/);
  assert.match(broken, 'Failed');
  assert.match(page('.failure')[0], /broken failed.*b\.jsonl: line 2/);
  assert.match(page('.identity')[0], /Run \w{8}, begun .* UTC, failed.*--set docs\.files=a\.jsonl.*docs a\.jsonl, /);
  assert.match(
    project.read('artifacts/reports/pipeline.files/column-spread.csv'),
    /"Text \(bytes\)".*\n"b","ours",5,35,0,8,0,/s,
  );
});

test('a cut can be read at a threshold of 0, among close scores, and under a negation', async () => {
  const texts = [
    'The children walked to school early in the morning because the road was quiet.',
    'Die Kinder gingen am frühen Morgen zur Schule, weil die Straße noch ruhig war.',
  ];
  const rows = Array.from({ length: 10 }, (_, at) => ({ text: texts[at % 2], close: Number(`0.999990${at}1`) }));
  const project = new Project(
    {
      docs: { use: 'read', files: 'a.jsonl' },
      english: { use: 'language-filter', from: 'docs', language: 'en', level: 'document', threshold: 0 },
      low: { use: 'where', from: 'docs', keep: '!(close >= 0.9999903)' },
    },
    { 'a.jsonl': rows.map((row) => JSON.stringify(row)).join('\n') },
  );
  assert.equal((await project.run('--workers', '1')).english.dropped, { language: 5 });
  const page = await reportOf(project);
  const [english, low] = page('.cuts');
  assert.match(english, /0 now 50\.0%.*no cut 50\.0%/);
  assert.not.match(english, 'Kinder');
  assert.match(low, /close < 0\.9999903 .*0\.99999051 50\.0%.*Kept.*0\.9999902 .*Removed.*0\.99999031 /);
});

test.run();
