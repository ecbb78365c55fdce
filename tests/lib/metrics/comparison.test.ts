import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../../lib/algorithms/random.js';
import { rowsOf } from '../../../lib/arrow/cells.js';
import { compare, type Question } from '../../../lib/metrics/comparison.js';
import { estimate } from '../../../lib/metrics/estimate.js';
import { scoresWithoutEach } from '../../../lib/metrics/jackknife.js';
import { tally } from '../../../lib/metrics/metrics.js';
import { type Run, tallyRun } from '../../../lib/metrics/runs.js';
import { scoreTable } from '../../../lib/metrics/score-table.js';
import { criticalT, twoTails } from '../../../lib/metrics/student.js';
import { percent } from '../../../lib/metrics/tallies.js';
import { holm, judge } from '../../../lib/metrics/verdicts.js';

const test = suite('comparisons');

const RESAMPLING = { resamples: 2000, seed: 1 };
const SCORING = { resamples: 100, seed: 1, baselines: [] };
let made = 0;

/** A run on 400 one-word sentences, of which it gets those from `first` up to `end` right. */
function run(lineage: string, end: number, first = 0): Run {
  const hits = Int32Array.from({ length: 400 }, (_, at) => Number(at >= first && at < end));
  const total = new Int32Array(400).fill(1);
  return { split: 'dev', metric: 'upos', sentences: '', id: `${made++}`, lineage: lineage.split('>'), hits, total };
}

/** A model for each level, whose loss is that level on every document. */
function losses(name: string, ...levels: number[]): Run[] {
  const masked = Int32Array.from({ length: 900 }, (_, row) => 2 ** (row % 3));
  return levels.map((level, at) => {
    const loss = Float64Array.from(masked, (tokens) => tokens * level);
    return { split: 'test', metric: 'loss', sentences: '', id: `${made++}`, lineage: [name + at], masked, loss };
  });
}

const judged = (ours: Run[], theirs: Run[], question?: Question) => judge([compare(ours, theirs, question)])[0];
const near = (value: number | undefined, expected: number, within = 1e-3) =>
  assert.ok(Math.abs((value as number) - expected) < within, `${value} is not ${expected}`);

test("Student's t has its closed forms and its printed values", () => {
  for (const t of [0.1, 1, 3, 40]) {
    near(twoTails(t, 1), 1 - (2 / Math.PI) * Math.atan(t), 1e-9);
    near(twoTails(t, 2), 1 - t / Math.sqrt(2 + t * t), 1e-9);
  }
  for (const [freedom, t] of [
    [1, 12.706],
    [4, 2.776],
    [30, 2.042],
    [1e6, 1.96],
  ])
    near(criticalT(0.05, freedom), t);
  near(twoTails(criticalT(1e-4, 1.4), 1.4), 1e-4, 1e-10);
});

test('leaving out each sentence gives what scoring the others gives', () => {
  const random = new Random(1);
  const [gold, predicted] = [5, 7].map((classes) =>
    Array.from({ length: 12 }, () => ({ label: `${random.below(classes)}` })),
  );
  for (const metric of ['accuracy', 'macro-f1'] as const) {
    for (const [at, score] of scoresWithoutEach(tally(metric, gold, predicted)).entries()) {
      near(score, percent(tally(metric, gold.toSpliced(at, 1), predicted.toSpliced(at, 1))), 1e-9);
    }
  }
});

test("one run's interval is the normal approximation's, and more models widen it by their spread", () => {
  const { value, low, high, spread } = estimate([run('a', 320)], RESAMPLING);
  assert.equal([value, spread], [80, undefined]);
  near(low, 80 - 196 * Math.sqrt((0.8 * 0.2) / 400), 0.4);
  near(high, 80 + 196 * Math.sqrt((0.8 * 0.2) / 400), 0.4);
  const three = estimate(losses('a', 4, 5, 6), RESAMPLING);
  assert.equal([three.value, three.spread, three.runs, three.models], [5, 1, 3, 3]);
  near(three.high, 5 + 4.3027 / Math.sqrt(3));
  assert.is(estimate([run('a', 200), run('a', 200), run('b', 400)], SCORING).value, 75, 'each model weighs the same');
});

test('models on both sides give the paired t-test, and a lower loss is better', () => {
  // Student's data on sleep, for which R's t.test gives p = 0.002833 and the interval -2.4599 to -0.7001.
  const first = losses('a', 0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2);
  const second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
  const paired = judged(first, losses('a', ...second));
  near(paired.p_value, 0.002833, 1e-6);
  near(paired.difference_low, -2.4599);
  assert.equal([paired.verdict, judged(losses('a', ...second), first).verdict], ['better', 'worse']);
  // Welch's test gives 0.0794.
  const apart = judged(first, losses('b', ...second));
  assert.ok(apart.verdict === 'unclear' && apart.p_value > 0.0794 && apart.p_value < 0.09);
});

test('one model or one run a side is unclear, unless the question fixes it', () => {
  const [ours, theirs] = [
    [run('a', 360), run('a', 362)],
    [run('b', 300), run('b', 303)],
  ];
  const open = judged(ours, theirs);
  assert.equal([open.verdict, open.p_value, open.difference_low], ['unclear', undefined, undefined]);
  assert.match(open.reason, /only one pre-trained model.*fixed: models/);
  assert.is(judged(ours, theirs, { fixed: 'models' }).verdict, 'better');
  assert.match(judged([ours[0]], theirs, { fixed: 'models' }).reason, /only one run.*fixed: runs/);
  assert.is(judged([run('a', 380), run('a', 280)], theirs, { fixed: 'models' }).verdict, 'unclear');
  assert.is(judged([run('a', 328)], [run('a', 320)], { fixed: 'runs' }).verdict, 'better');
  assert.is(judged([run('a', 400, 72)], [run('a', 320)], { fixed: 'runs' }).verdict, 'unclear');
  assert.is(judged([run('a', 321)], [run('a', 320)], { fixed: 'runs' }).verdict, 'unclear');
  assert.is(judged(losses('a', 5), losses('b', 6), { fixed: 'models' }).verdict, 'better');
});

test('models that went on from one model count as that one, unless all did', () => {
  const from = (base: string, side: string) => [1, 2, 3].map((seed) => run(`${base}>${side}${seed}`, 300 + seed));
  assert.is(compare(from('x', 'a'), from('y', 'b')).models, 1);
  assert.is(compare(from('x', 'a'), from('x', 'b')).models, 3);
});

test('`same` needs the interval within the margin, and `better` wins where both hold', () => {
  const base = losses('b', 5, 5.001, 5.002);
  assert.is(judged(losses('a', 5.0005, 5.001, 5.002), base).verdict, 'same');
  assert.is(judged(losses('a', 5.0005, 5.001, 5.002), base, { margin: 0.001 }).verdict, 'unclear');
  assert.is(judged(losses('a', 4.995, 4.996, 4.997), base).verdict, 'better');
  assert.is(judged(base, base).verdict, 'same');
});

test('the seeds that an unclear verdict asks for are about those of the textbook', () => {
  // A difference of one standard deviation needs 17 a side, for a power of 80%.
  const { seeds_needed: needed, detectable, reason } = judged(losses('a', 4, 5, 6), losses('b', 5, 6, 7));
  assert.ok(needed >= 17 && needed <= 19, String(needed));
  near(detectable, (3.182 + 0.978) * Math.sqrt(2 / 3), 0.03);
  assert.match(reason, `can find a difference of 3.4 of loss or more. About ${needed} pre-training seeds`);
  const apart = (name: string, first: number) => [0, 1, 2].map((at) => run(name + at, first + 320, first));
  assert.match(judged(apart('a', 0), apart('b', 80)).reason, 'Try a wider margin, or more sentences');
});

test("a table is corrected by Holm's method", () => {
  assert.equal(holm([0.04, undefined, 0.01, 0.03]), [0.06, undefined, 0.03, 0.06]);
  const [narrow, none] = [1, 4].map((first) => compare(losses('a', first, first + 1, first + 2), losses('b', 4, 5, 6)));
  assert.is(judge([narrow])[0].verdict, 'better');
  assert.match(judge([narrow, none, none])[0].reason, 'clear alone, but not as one of 3 comparisons');
});

test('datasets are averaged within each model, and a run that is listed twice counts once', () => {
  const on = (sentences: string, runs: Run[]) => runs.map((one) => ({ ...one, sentences }));
  const theirs = losses('b', 5, 6, 8);
  const twice = [...on('x', losses('a', 1, 2, 6)), ...on('y', losses('a', 3, 2, 0))];
  const [row] = rowsOf<Record<string, number>>(
    scoreTable([...twice, ...twice], [...on('x', theirs), ...on('y', losses('b', 5, 6, 8))], {
      ...SCORING,
      average: true,
    }),
  );
  assert.equal([row.runs, row.models], [3, 3]);
  near(row.p_value, judged(losses('a', 2, 2, 3), theirs).p_value as number, 1e-4);
});

test('runs on other sentences, or of another task, are not compared', () => {
  const runOn = (word: string, labels: object): Run[] =>
    tallyRun({ gold: [{ id: '1', split: 'dev', words: [word], ...labels }], predicted: [labels] }).map((cell) => ({
      ...cell,
      id: `${made++}`,
      lineage: ['a'],
    }));
  const tagged = runOn('a', { upos: ['X'] });
  assert.throws(() => scoreTable([...tagged, ...runOn('b', { upos: ['X'] })], [], SCORING), /different dev sentences/);
  assert.throws(() => scoreTable(tagged, [], { ...SCORING, metric: 'las' }), /have no las/);
  assert.throws(() => scoreTable(tagged, runOn('b', { upos: ['X'] }), SCORING), /different dev sentences/);
  assert.throws(() => scoreTable(tagged, runOn('a', { upos: ['Y'] }), SCORING), /sentences or labels/);
  assert.throws(() => scoreTable(tagged, runOn('a', { entities: ['O'] }), SCORING), /another task/);
  assert.match(judged(tagged, tagged, { fixed: 'runs' }).reason, 'A single sentence');
});

test.run();
