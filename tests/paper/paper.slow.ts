import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, ROOT } from '../support/project.js';
import { TINY_PAPER_FILES } from '../support/tiny-paper.js';

const project = new Project(undefined, TINY_PAPER_FILES);
const affinage = (command: string, ...args: string[]) =>
  project.succeed(command, join(ROOT, 'tests/paper/tiny.yaml'), '--set', 'data=.', ...args);
const FOLDER = 'artifacts/reports/tiny.files';

/** How many figures each of our rows holds, without the bounds of intervals. */
function figuresIn(table: string) {
  const rows: Record<string, string>[] = parse(project.read(`${FOLDER}/${table}.csv`), { columns: true });
  assert.not.match(JSON.stringify(rows), 'not run');
  const isFigure = ([column, value]: string[]) => /^-?\d/.test(value) && !/^Row$| (low|high)$/.test(column);
  const ours = rows.filter(({ Source, Row }) => Source === 'ours' && Row !== 'trivial baseline');
  return ours.map((row) => Object.entries(row).filter(isFigure).length);
}

test("the paper's graph runs to its end, and fills every table", async () => {
  await affinage('run', '--processes', '2');
  await affinage('report');
  assert.equal(figuresIn('table1'), [6, 6, 6, 6, 6]);
  assert.equal(figuresIn('table2'), [3, 3, 3, 3, 3]);
  assert.equal(figuresIn('table3'), [12, 12, 12, 12, 11, 11, 11, 11]);
  assert.equal(figuresIn('table4'), [4, 4, 4, 4, 4]);
  assert.equal(figuresIn('curve'), [4, 4]);
  assert.equal(figuresIn('claims'), [5, 5, 5, 4, 4, 4, 4, 4, 4, 4, 4]);
  const curves = readdirSync(project.at(FOLDER)).filter((name) => /^model-oscar-1-.*svg$/.test(name));
  assert.is(curves.length, 5, 'perplexity and four scores');
});

test('one more fine-tuning seed runs only that seed and the cells that hold it', async () => {
  const cells = ['table3/*/wikipedia/*', 'claims/tuned/oscar-vs-wikipedia'];
  const { stages } = JSON.parse(await affinage('run', ...cells, '--json', '--set', 'entity-seeds=[1,2]'));
  const ran = Object.keys(stages).flatMap((name) => (stages[name].ran > 0 ? `${name} ${stages[name].ran}` : []));
  assert.equal(ran.sort(), [
    'claims/tuned/oscar-vs-wikipedia/f1 1',
    'table3/tuned/wikipedia/ner-f1 1',
    'tuned/oscar-sample/1/f1/ner 1',
    'tuned/wikipedia/1/f1/ner 1',
  ]);
});

test.run();
