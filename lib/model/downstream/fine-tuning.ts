import { Random } from '../../algorithms/random.js';
import type { DatasetRow, Labels, Sentence } from '../../formats/datasets/sentence.js';
import { plural } from '../../messages/units.js';
import type { TaskName } from '../../metrics/metrics.js';
import { architectureOf, encoderShapes, windowOf } from '../encoder.js';
import { asTensors, type ModelFiles, openModel, textLengthOf, writeModel } from '../folder.js';
import type { Runtime } from '../runtimes/runtime.js';
import type { TrainingHost } from '../training-host.js';
import { drawWeights, filterWeights } from '../weights.js';
import { applyNetwork } from './labelling.js';
import { headWeights, labelSet } from './network.js';
import { taskFields, taskOf } from './task-config.js';
import { type Hyperparameters, type TrainedModel, trainNetwork } from './trainer.js';
import { transformer } from './transformer.js';

/** The paper tunes with plain Adam, except for inference, where it takes RoBERTa's settings for MNLI. */
const PLAIN_ADAM = { beta1: 0.9, beta2: 0.999, epsilon: 1e-8, weightDecay: 0 };
const MNLI_ADAM = { beta1: 0.9, beta2: 0.98, epsilon: 1e-6, weightDecay: 0.1 };

/** ModernBERT can read 8,192 tokens, but training on so many takes tens of gigabytes. */
const USUAL_TEXT_LENGTH = 512;

const CLASSES = {
  upos: 'upos',
  parse: 'relations',
  ner: 'entities',
  nli: 'label',
  classify: 'label',
} as const satisfies Record<TaskName, string>;
const TRANSFORMERS_HEADS = {
  upos: 'ForTokenClassification',
  parse: 'Model',
  ner: 'ForTokenClassification',
  nli: 'ForSequenceClassification',
  classify: 'ForSequenceClassification',
} as const;

/** The model's number for a class is the dataset's, so that its outputs can be set beside the original labels. */
function inNumberedOrder(learnt: readonly string[], named: readonly string[] = []): string[] {
  const areNumbers = learnt.every((label) => /^-?\d+$/.test(label));
  return [
    ...new Set([...named, ...(areNumbers ? learnt.toSorted((one, other) => Number(one) - Number(other)) : learnt)]),
  ];
}

export async function fineTune(
  runtime: Runtime,
  files: ModelFiles,
  sentences: readonly DatasetRow[],
  settings: Hyperparameters,
  host: TrainingHost,
): Promise<TrainedModel> {
  const { task } = settings;
  const model = openModel(files);
  const train = sentences.filter(({ split }) => split === 'train');
  const learnt = labelSet(train, CLASSES[task]);
  const labels = task === 'classify' ? inNumberedOrder(learnt, settings.classes) : learnt;
  const textLength =
    task === 'classify' ? (settings.length ?? Math.min(USUAL_TEXT_LENGTH, windowOf(model.config))) : undefined;
  const network = await transformer(model, task, labels, sentences, textLength);
  if (network.truncated > 0) {
    host.warn(`cut ${plural(network.truncated, task === 'nli' ? 'pair' : 'text')} to ${network.window} tokens`);
  }
  const shapes = { ...encoderShapes(model.config), ...headWeights(network) };
  const fresh = drawWeights(headWeights(network), new Random(settings.seed));
  const inherited = filterWeights(headWeights(network), (name, { isInherited }) => isInherited && model.has(name));
  const initialWeights = new Map([
    ...fresh,
    ...network.narrow(model.read({ ...encoderShapes(model.config), ...inherited })),
  ]);
  const adam = task === 'nli' ? MNLI_ADAM : PLAIN_ADAM;
  const result = await trainNetwork(runtime, { network, sentences, initialWeights, adam }, settings, host);
  return {
    ...result,
    save(pathOf) {
      const { wordTable } = architectureOf(model.config);
      const weights = network.widen(result.weights, model.read({ [wordTable]: shapes[wordTable] }));
      const tensors = asTensors(weights, shapes);
      return writeModel(pathOf, {
        ...model,
        head: TRANSFORMERS_HEADS[task],
        extra: taskFields(task, labels),
        tensors,
        textLength,
      });
    },
  };
}

/** Applies a folder that `fineTune` saved. */
export async function applyTuned(
  runtime: Runtime,
  files: ModelFiles,
  sentences: readonly Sentence[],
): Promise<Labels[]> {
  const model = openModel(files);
  const { task, labels } = taskOf(files);
  const network = await transformer(model, task, labels, sentences, textLengthOf(files));
  const weights = network.narrow(model.read({ ...encoderShapes(model.config), ...headWeights(network) }));
  return applyNetwork(runtime, network, weights, sentences.length);
}
