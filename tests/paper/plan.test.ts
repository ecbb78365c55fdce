import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PUBLISHED_SCORES, TABLE_1, TABLE_2 } from '../../lib/metrics/published.js';
import { Project } from '../support/project.js';

const project = new Project();

async function plan(...args: string[]) {
  const { status, stdout, stderr } = await project.affinage('plan', ...args, '--json');
  assert.is(status, 0, stderr);
  return { stages: JSON.parse(stdout).stages, stderr };
}

test('with no file and no network, the plan has a stage for every figure of the paper', async () => {
  const { stages, stderr } = await plan('paper');
  const cells = [...PUBLISHED_SCORES].flatMap(([table, rows]) =>
    rows.flatMap(({ beside, values }) =>
      Object.keys(values)
        .filter((column) => values[column] !== undefined)
        .map((column) => `${table}/${beside}/${column}`),
    ),
  );
  const rows = [TABLE_1, TABLE_2].flatMap((table, at) => table.map(({ beside }) => `table${at + 1}/${beside}`));
  assert.equal(
    [...rows, ...cells].filter((name) => !stages[name]),
    [],
  );
  assert.match(stderr, /--set ftb=.*licence/);

  // The usual rule: six operations for each weight and token.
  const { flops } = stages['model/oscar/1'].compute;
  assert.ok(Math.abs(flops / (6 * 110e6 * 100_000 * 8192 * 512) - 1) < 0.15);
  assert.is(stages['tuned/oscar/1/las/gsd'].compute.runs, 6 + 3);
  assert.is(stages['tuned/oscar/1/accuracy/nli'].compute.runs, 10);
});

test('one cell needs one model, and only the variables on its way', async () => {
  const { stages, stderr } = await plan('paper', 'table3/tuned/oscar/spoken-las');
  assert.equal(
    Object.keys(stages).filter((name) => /^(model|data)\//.test(name)),
    ['data/spoken', 'model/oscar/1'],
  );
  assert.is(stderr, '');
});

test("a model has the vocabulary of its own corpus, and Table 1 counts with OSCAR's", async () => {
  const vocabulariesOf = async (stage: string) =>
    Object.keys((await plan('paper', stage)).stages).filter((name) => name.startsWith('vocab'));
  assert.equal(await vocabulariesOf('model/ccnet/1'), ['vocabulary/own/ccnet']);
  assert.equal(await vocabulariesOf('table1/ccnet'), ['vocab']);
});

test('mBERT is a baseline only when it is asked for', async () => {
  const mbert = 'google-bert/bert-base-multilingual-cased';
  const { stages } = await plan('paper', 'baseline', '--set', `baselines=${mbert}`);
  assert.is(stages[`baseline/tuned/${mbert}/las/gsd`].compute.runs, 6 + 3);
  assert.ok(stages[`baseline/scores/${mbert}/nli-accuracy`]);
  assert.match((await project.affinage('plan', 'paper', 'baseline')).stderr, /no stage.*baseline/);
});

test('a run without a required variable is refused, and says where to get it', async () => {
  const { status, stderr } = await project.affinage('run', 'paper', 'table2/ner');
  assert.is(status, 2);
  assert.match(stderr, /paper\.yaml:\d+: "ftb" has no value.*http:\/\/ftb\./);
});

test('the study trains four seeds of each corpus, and pairs them in every way', async () => {
  const { stages } = await plan('study');
  const named = (start) => Object.keys(stages).filter((name) => name.startsWith(start));
  assert.equal(
    ['model/', 'loss/', 'tuned/', 'luck/', 'verdicts'].map((start) => named(start).length),
    [12, 36, 12, 36, 1],
  );
});

test.run();
