import { fileURLToPath } from 'node:url';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { Project } from '../../support/project.js';

const test = suite('score');

const built = (path: string) => new URL(`../../../dist/${path}.js`, import.meta.url);

/** Stands for `train`, without a runtime: its weights are its seed, and it keeps a step. */
const MODEL = `
import { writeFileSync } from 'node:fs';
import { z } from '${built('api/index')}';
import { stage } from '${built('engine/pipeline/params')}';
function write(_, task) {
  for (const folder of ['', 'early/']) writeFileSync(task.file(folder + 'model.safetensors'), folder + task.params.seed);
}
export default {
  name: 'model', output: 'model', phases: { write }, parts: () => ({ 1: 'early' }),
  params: z.object({ seed: z.number(), init: stage('model').optional() }),
  flow: (flow) => flow.gather(write, [], { seed: flow.params.seed }),
};`;

/** Stands for `masked-loss`. The loss of each masked token of its three documents is `level`. */
const LOSS = `
import { z } from '${built('api/index')}';
import { stage } from '${built('engine/pipeline/params')}';
import { batchFromRows } from '${built('lib/arrow/batches')}';
import { documentLosses } from '${built('schemas/evaluation')}';
function measure(_, { params: { level, masks, prefix, tokens } }) {
  const row = (at) => ({ id: prefix + at, split: 'test', seed: 1, masks: masks + prefix + at, masked: tokens * at, loss: level * at });
  return batchFromRows(documentLosses, [1, 2, 3].map(row));
}
const text = z.string().default('a');
export default {
  name: 'loss', output: 'predictions', phases: { measure },
  params: z.object({ model: stage('model'), level: z.number(), masks: text, prefix: text, vocabulary: text, tokens: z.number().default(1) }),
  async flow({ gather, params: { model, vocabulary, ...rest } }) {
    return { shards: (await gather(measure, [], rest)).shards, meta: { task: 'masked-loss', vocabulary } };
  },
};`;

const loss = (model: string, level: number, rest = {}) => ({ use: './loss.js', model, level, ...rest });
const score = (from: unknown, against: unknown) => ({ use: 'score', from, against, resamples: 100 });

const project = new Project(
  {
    model: { use: './model.js', matrix: { seed: [1, 2, 3] }, seed: '${seed}' },
    adapted: { use: './model.js', matrix: { seed: [4, 5] }, seed: '${seed}', init: 'model/1' },
    ...{ 'late/1': loss('model/1', 3), 'late/2': loss('model/2', 5), 'late/3': loss('model/3', 7) },
    ...{ 'early/1': loss('model/1@1', 3.5), 'early/2': loss('model/2@1', 5.51), 'early/3': loss('model/3@1', 7.49) },
    ...{ 'after/4': loss('adapted/4', 1), 'after/5': loss('adapted/5', 1.1) },
    'sound/steps': score('late/*', 'early/*'),
    'sound/kin': score('after/*', ['late/2', 'late/3']),
    vocabulary: loss('model/2', 5, { vocabulary: 'b' }),
    masks: loss('model/2', 5, { masks: 'b' }),
    documents: loss('model/2', 5, { prefix: 'b' }),
    empty: loss('model/2', 5, { tokens: 0 }),
    refused: { ...score('late/1', '${other}'), matrix: { other: ['vocabulary', 'masks', 'documents', 'empty'] } },
  },
  { 'model.js': MODEL, 'loss.js': LOSS, 'package.json': '{"type": "module"}' },
);
// These stages import the engine's own modules, so the command must run those and not its bundle.
project.bin = fileURLToPath(built('cli/start'));
let stderr = '';

test.before(async () => {
  ({ stderr } = await project.affinage('run', 'pipeline.yaml', '--keep-going'));
});

test('the steps of one training run are one model, and so are the models that went on from one', async () => {
  const [steps] = await project.cat('sound/steps');
  assert.equal([steps.metric, steps.value, steps.models, steps.verdict], ['loss', 5, 3, 'better']);
  const [kin] = await project.cat('sound/kin');
  assert.equal([kin.runs, kin.models, kin.verdict, kin.p_value], [2, 1, 'unclear', null]);
});

test('losses that are not comparable are refused, each for its own cause', () => {
  assert.match(stderr, /refused\/vocabulary.*under different vocabularies, as in "late\/1" and "vocabulary"/);
  assert.match(stderr, /refused\/masks.*under different masks/);
  assert.match(stderr, /refused\/documents.*on different documents/);
  assert.match(stderr, /refused\/empty.*the evaluation set is empty/);
});

test.run();
