import { Random } from '../../../lib/algorithms/random.js';
import { configOf } from '../../../lib/model/architectures/sizes.js';
import { feedOf } from '../../../lib/model/documents/batches.js';
import { encoderInputs, encoderShapes, hiddenStates, pooledStates } from '../../../lib/model/encoder.js';
import { mul, sum } from '../../../lib/model/graph/ops.js';
import { recordProgram } from '../../../lib/model/graph/program.js';
import { ANY } from '../../../lib/model/graph/tensor.js';
import { ROBERTA_ADAM } from '../../../lib/model/pretraining/objective.js';
import { randomWeights } from '../../../lib/model/weights.js';

/** ModernBERT on a runtime, beside the same model written as plain loops. */

const config = {
  ...configOf({ architecture: 'modernbert', size: 'tiny', window: 6 }, { size: 30, pad: 1 }, 80),
  ...{ hidden: 8, intermediate: 6, dropout: 0, attentionDropout: 0, embeddingDropout: 0 },
  rotaryBases: { global: 900, local: 20 },
};
const shapes = encoderShapes(config);
const random = new Random(1);
const weights = new Map(
  [...randomWeights(shapes, random)].map(([name, values]) => [name, values.map((one) => one + 0.4 * random.normal())]),
);

type Vector = number[];

const dot = (left: Vector, right: Vector) => left.reduce((total, value, at) => total + value * right[at], 0);
const plus = (left: Vector, right: Vector) => left.map((value, at) => value + right[at]);
const rowOf = (name: string, row: number, width: number) => [
  ...weights.get(name).subarray(row * width, (row + 1) * width),
];
const times = (name: string, input: Vector) =>
  Array.from({ length: shapes[name].shape[0] }, (_, row) => dot(rowOf(name, row, input.length), input));

function norm(name: string, input: Vector) {
  const centred = input.map((value) => value - input.reduce((total, one) => total + one) / input.length);
  const deviation = Math.sqrt(dot(centred, centred) / input.length + config.normEpsilon);
  return centred.map((value, at) => (weights.get(`${name}.weight`)[at] * value) / deviation);
}

/** The normal distribution's density, integrated by the midpoint rule. */
function gelu(value: number) {
  let area = 0;
  for (let step = 0.5; step < 1000; step++) area += Math.exp(-(((value * step) / 1000) ** 2) / 2) * (value / 1000);
  return value * (0.5 + area / Math.sqrt(2 * Math.PI));
}

function turned(head: Vector, position: number, base: number) {
  const half = head.length / 2;
  return head.map((value, at) => {
    const angle = position / base ** ((at % half) / half);
    return value * Math.cos(angle) + (at < half ? -head[at + half] : head[at - half]) * Math.sin(angle);
  });
}

function attend(projected: Vector[], token: number, head: number, isLocal: boolean) {
  const width = config.hidden / config.heads;
  const part = (at: number, role: number) => projected[at].slice(role * config.hidden + head * width).slice(0, width);
  const base = config.rotaryBases[isLocal ? 'local' : 'global'];
  const seen = [...projected.keys()].filter((at) => !isLocal || Math.abs(at - token) <= 3);
  const query = turned(part(token, 0), token, base);
  const scores = seen.map((at) => Math.exp(dot(query, turned(part(at, 1), at, base)) / Math.sqrt(width)));
  const total = scores.reduce((all, one) => all + one);
  return seen.map((at, index) => part(at, 2).map((value) => (value * scores[index]) / total)).reduce(plus);
}

function plainStates(ids: number[]) {
  let states = ids.map((id) => norm('model.embeddings.norm', rowOf('model.embeddings.tok_embeddings.weight', id, 8)));
  for (const layer of [0, 1]) {
    const name = `model.layers.${layer}`;
    const inputs = states.map((state) => (layer === 0 ? state : norm(`${name}.attn_norm`, state)));
    const projected = inputs.map((input) => times(`${name}.attn.Wqkv.weight`, input));
    states = states.map((state, token) => {
      const context = [0, 1].flatMap((head) => attend(projected, token, head, layer === 1));
      const attended = plus(state, times(`${name}.attn.Wo.weight`, context));
      const wide = times(`${name}.mlp.Wi.weight`, norm(`${name}.mlp_norm`, attended));
      const gated = wide.slice(0, 6).map((value, at) => gelu(value) * wide[6 + at]);
      return plus(attended, times(`${name}.mlp.Wo.weight`, gated));
    });
  }
  return states.map((state) => norm('model.final_norm', state));
}

const textsOf = (...places: number[][]) =>
  places.map(([slot, length], row) => ({ row, slot, ids: Array.from({ length }, () => 2 + random.below(28)) }));

/** Long rows attend in blocks, which here end inside a row and inside a text. */
const CASES = {
  long: { grid: { rows: 2, length: 75 }, texts: textsOf([0, 50], [50, 25], [75, 2], [77, 70]) },
  short: { grid: { rows: 2, length: 12 }, texts: textsOf([0, 12], [12, 5]) },
  withinReach: { grid: { rows: 3, length: 4 }, texts: textsOf([0, 4], [4, 3]) },
  endToEnd: { grid: undefined, texts: textsOf([0, 37], [37, 1], [38, 9]) },
};

export async function measureModernBert(runtime, slopesOf) {
  const cases = Object.entries(CASES).filter(([, { grid }]) => grid || runtime.takesAnyLength);
  const feeds = Object.fromEntries(cases.map(([name, { grid, texts }]) => [name, feedOf({ texts }, 1, grid)]));
  const inputsOf = (name: string) => {
    const { grid } = CASES[name];
    const starts = { shape: [grid ? feeds[name].starts.length : ANY], type: 'int32' };
    return { ...encoderInputs(grid ? [grid.rows, grid.length] : [ANY]), starts };
  };
  const means = (scope) => pooledStates(scope, config, scope.input('starts'), 'mean');
  const outputs = (scope) => ({ states: hiddenStates(scope, config)[2], means: means(scope) });
  const graphs = Object.fromEntries(cases.map(([name]) => [name, { inputs: inputsOf(name), outputs }]));
  graphs.train = { inputs: inputsOf('long'), loss: (scope) => mul(sum(mul(means(scope), means(scope))), 0.05) };
  const session = await runtime.load(recordProgram({ weights: shapes, graphs, adam: ROBERTA_ADAM }));
  await session.write(weights);
  const gaps: Record<string, number> = {};
  for (const [name, { texts }] of cases) {
    const found = await session.run(name, feeds[name]);
    const all = texts.flatMap(({ ids, slot, row }) => {
      const states = plainStates(ids);
      const mean = states.reduce(plus).map((total, at) => total / ids.length - found.means[8 * row + at]);
      return [...mean, ...states.flat().map((value, at) => value - found.states[8 * slot + at])];
    });
    gaps[name] = Math.max(...all.map(Math.abs));
  }
  return { gaps, slopes: await slopesOf(session, weights, [feeds.long], 0.003) };
}
