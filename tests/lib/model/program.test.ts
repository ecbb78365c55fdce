import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { configOf } from '../../../lib/model/architectures/sizes.js';
import { languageModelShapes } from '../../../lib/model/encoder.js';
import { crossEntropy, linear } from '../../../lib/model/graph/layers.js';
import { add, concat, fill, matMul, range, reshape, sum, transpose } from '../../../lib/model/graph/ops.js';
import { recordProgram } from '../../../lib/model/graph/program.js';
import { ANY } from '../../../lib/model/graph/tensor.js';
import { ROBERTA_ADAM } from '../../../lib/model/pretraining/objective.js';
import { countParameters } from '../../../lib/model/weights.js';
import { testPrograms } from './contract.js';

const zeros = (...shape: number[]) => fill(shape, 0);

test("BASE and LARGE have CamemBERT's numbers of parameters", () => {
  const count = (size) => countParameters(languageModelShapes(configOf({ size }, { size: 32_005, pad: 1 }, 512)));
  assert.equal([count('base'), count('large')], [110_655_493, 336_695_557]);
});

test('ModernBERT has its published numbers of parameters', () => {
  const count = (size) =>
    countParameters(languageModelShapes(configOf({ architecture: 'modernbert', size }, { size: 50_368, pad: 1 }, 512)));
  assert.equal([count('base'), count('large')], [149_655_232, 395_881_664]);
});

test('shapes follow the rules of NumPy, and a mistake is refused while the model is recorded', () => {
  assert.equal(add(zeros(4, 1, 3), zeros(5, 1)).shape, [4, 5, 3]);
  assert.equal(reshape(zeros(4, 6), [ANY, 8]).shape, [3, 8]);
  assert.equal(matMul(zeros(2, 3, 4), zeros(2, 5, 4), { transposed: true }).shape, [2, 3, 5]);
  assert.throws(() => add(zeros(4, 3), zeros(4)), /add cannot take float32\[4,3\], float32\[4\]/);
  assert.throws(() => add(zeros(4), range(4)), /add cannot take/);
  assert.throws(() => reshape(zeros(4, 6), [ANY, 5]), /reshape cannot take/);
  assert.throws(() => transpose(zeros(4, 6), [1, 1]), /transpose cannot take/);
  assert.throws(() => concat([zeros(2, 3), zeros(2, 4)]), /concat cannot take/);
  assert.throws(() => linear(zeros(2, 3), zeros(3, 5), zeros(5)), /linear cannot take/);
  assert.throws(() => crossEntropy(zeros(2, 3), range(3)), /crossEntropy cannot take/);
});

test('a program trains only the weights that its loss reads, and that loss is a scalar', () => {
  const weights = { used: { shape: [2] }, unused: { shape: [2] } };
  const record = (loss) => recordProgram({ weights, graphs: { train: { inputs: {}, loss } }, adam: ROBERTA_ADAM });
  assert.equal(record((scope) => sum(scope.weight('used'))).trained, ['used']);
  assert.throws(() => record((scope) => scope.weight('used')), /a loss is a scalar/);
});

test.run();
testPrograms({ runtime: 'tensorflow' });
