import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { sum } from '../../../../lib/algorithms/collections.js';
import { Random } from '../../../../lib/algorithms/random.js';
import { readConllu } from '../../../../lib/formats/datasets/conllu.js';
import { DatasetFile } from '../../../../lib/formats/datasets/dataset-file.js';
import { fineTune } from '../../../../lib/model/downstream/fine-tuning.js';
import { crfTagger } from '../../../../lib/model/downstream/heads/crf.js';
import { biLstm, biLstmWeights } from '../../../../lib/model/downstream/lstm.js';
import { MODEL_FILES } from '../../../../lib/model/folder.js';
import { concat, mul, slice, sum as sumOf } from '../../../../lib/model/graph/ops.js';
import { recordProgram } from '../../../../lib/model/graph/program.js';
import { ROBERTA_ADAM } from '../../../../lib/model/pretraining/objective.js';
import type { RuntimeOptions } from '../../../../lib/model/runtimes/options.js';
import type { Runtime } from '../../../../lib/model/runtimes/runtime.js';
import { startRuntime } from '../../../../lib/model/runtimes/start.js';
import { drawWeights } from '../../../../lib/model/weights.js';
import { miniatureModel, TREEBANK } from '../../../support/datasets.js';
import { Project } from '../../../support/project.js';
import { inChunks } from '../../../support/reading.js';
import { slopesOf } from '../probes.js';
import { allLists, pathScore } from './enumerate.js';

/** Measurements that need a runtime, so they run in a child process. contract.ts judges them. */

const random = new Random(1);
const draws = (count: number) => Float32Array.from({ length: count }, () => random.normal());

/** Two rows, with three sentences and some padding. States count tags from 1. */
async function crfLoss(runtime: Runtime) {
  const gold = [0, 1, 2, 0, 0, 2, 0, /* next row */ 0, 2, 2, 1, 0, 0, 0];
  const [emissions, transitions] = [draws(3 * gold.length), draws(9)];
  const head = crfTagger(['a', 'b'], 3);
  const inputs = { states: { shape: [14], type: 'int32' }, features: { shape: [14, 3], type: 'float32' } } as const;
  const outputs = (scope) => ({ loss: head.loss(scope, scope.input('features'), { rows: 2, length: 7 }) });
  const session = await runtime.load(recordProgram({ weights: head.weights, graphs: { loss: { inputs, outputs } } }));
  await session.write(
    new Map([
      ['crf.emissions.weight', Float32Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1)],
      ['crf.emissions.bias', new Float32Array(3)],
      ['crf.transitions', transitions],
    ]),
  );
  const { loss } = await session.run('loss', { states: Int32Array.from(gold), features: emissions });
  const sentences = Object.entries({ 1: 2, 5: 1, 8: 3 }).map(([start, words]) => ({ start: Number(start), words }));
  const enumerated = sum(sentences, ({ start, words }) => {
    const score = (tags) => pathScore(tags, (word, tag) => emissions[3 * (start + word) + tag], transitions);
    return (
      Math.log(sum(allLists(words, 1, 2), (tags) => Math.exp(score(tags)))) - score(gold.slice(start, start + words))
    );
  });
  return { ours: loss[0], enumerated };
}

async function packedLstm(runtime: Runtime) {
  // The inputs are a weight too, so that their gradient is checked.
  const specs = { ...biLstmWeights('layer', 2, 4), inputs: { shape: [6, 1, 2], deviation: 1 } };
  const gapsOf = (steps: number) => ({ gaps: { shape: [steps, 1, 1], type: 'float32' } }) as const;
  const states = (scope, start: number, steps: number) =>
    concat(biLstm(scope, 'layer', slice(scope.weight('inputs'), 0, start, steps), scope.input('gaps')), 2);
  const stretch = (start: number, steps: number) => ({
    inputs: gapsOf(steps),
    outputs: (scope) => ({ states: states(scope, start, steps) }),
  });
  const loss = (scope) => sumOf(mul(states(scope, 0, 6), states(scope, 0, 6)));
  const graphs = {
    both: stretch(0, 6),
    first: stretch(0, 2),
    second: stretch(3, 3),
    train: { inputs: gapsOf(6), loss },
  };
  const session = await runtime.load(recordProgram({ weights: specs, graphs, adam: ROBERTA_ADAM }));
  const weights = drawWeights(specs, random);
  await session.write(weights);
  const run = async (graph: string, gaps: Float32Array) => [...(await session.run(graph, { gaps })).states];
  const gaps = Float32Array.of(0, 0, 1, 0, 0, 0);
  const together = await run('both', gaps);
  const alone = [
    await run('first', new Float32Array(2)),
    new Array(8).fill(0),
    await run('second', new Float32Array(3)),
  ];
  const gap = Math.max(...alone.flat().map((value, at) => Math.abs(value - together[at])));
  return { gap, slopes: await slopesOf(session, weights, [{ gaps }], 3e-3) };
}

async function interruptedTuning(runtime: Runtime) {
  const folder = await miniatureModel();
  const files = Object.fromEntries(
    MODEL_FILES.map((name) => [name, { name, path: `${folder}/${name}`, sha256: name }]),
  );
  const sentences = [];
  for (const split of ['train', 'dev']) {
    const file = new DatasetFile(
      split,
      { content: () => inChunks(readFileSync(TREEBANK[split])) } as never,
      {} as never,
    );
    for await (const sentence of readConllu(file)) sentences.push({ ...sentence, split });
  }
  const tune = async (project: Project, onStep = (_step: number, _stop: AbortController) => {}, rate = 3e-3) => {
    const stop = new AbortController();
    const steps: number[] = [];
    const progress = (step: number) => steps.push(step) && onStep(step, stop);
    const supervisor = {
      signal: stop.signal,
      workFolder: () => project.folder,
      progress,
      note() {},
      warn() {},
      metrics() {},
    };
    const lesson = { task: 'upos', epochs: 3, batch: 16, schedule: 'linear', 'max-tokens': 256, seed: 1 } as const;
    const { weights, epochs } = await fineTune(
      runtime,
      files,
      sentences,
      { ...lesson, 'learning-rate': rate },
      supervisor,
    );
    return { steps, epochs, weights: [...weights.values()].flatMap((values) => [...values]) };
  };
  const unbroken = await tune(new Project());
  const perEpoch = unbroken.steps.length / 3;
  const project = new Project();
  await tune(project, (step) => {
    if (step === Math.ceil(perEpoch) + 2) throw new Error('killed');
  }).catch(() => {});
  const afterKill: number[] = [];
  await tune(project, (step, stop) => afterKill.push(step) === 2 && stop.abort()).catch(() => {});
  const resumed = await tune(project);
  // The last checkpoint needs the last epoch's weights, which were the best. The one before needs those of its own.
  truncateSync(
    project.at(
      readdirSync(project.folder)
        .filter((name) => name.startsWith('epoch-'))
        .sort()
        .at(-1) ?? '',
    ),
    99,
  );
  const mended = await tune(project);
  const divergence = await tune(new Project(), undefined, 1e30).catch(({ message }) => message);
  return { unbroken, afterKill, resumed, mended, divergence };
}

export async function measure(options: RuntimeOptions) {
  await using runtime = await startRuntime(options);
  return { crf: await crfLoss(runtime), lstm: await packedLstm(runtime), tuning: await interruptedTuning(runtime) };
}
