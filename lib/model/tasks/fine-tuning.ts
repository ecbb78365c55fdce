import type { DatasetRow, Labels, Sentence } from '../../formats/datasets/sentence.js';
import type { TaskName } from '../../metrics/metrics.js';
import { Random } from '../../random.js';
import { plural } from '../../units.js';
import { encoderShapes, WORD_TABLE } from '../architecture.js';
import { asTensors, type ModelFiles, openModel, writeModel } from '../folder.js';
import { Program } from '../runtime/program.js';
import { label, labellingGraph } from './labelling.js';
import { labellingLayout } from './layout.js';
import { type Learned, type Lesson, learn, type Supervisor } from './learning.js';
import { drawWeights, headWeights, labelSet } from './network.js';
import { taskFields, taskOf } from './task-config.js';
import { transformer } from './transformer.js';

/** The paper tunes with plain Adam, except for inference, where it takes RoBERTa's settings for MNLI. */
const PLAIN_ADAM = { beta1: 0.9, beta2: 0.999, epsilon: 1e-8, weightDecay: 0 };
const MNLI_ADAM = { beta1: 0.9, beta2: 0.98, epsilon: 1e-6, weightDecay: 0.1 };

const CLASSES = { upos: 'upos', parse: 'relations', ner: 'entities', nli: 'label' } as const satisfies Record<
  TaskName,
  string
>;
const TRANSFORMERS_HEADS = {
  upos: 'ForTokenClassification',
  parse: 'Model',
  ner: 'ForTokenClassification',
  nli: 'ForSequenceClassification',
} as const;
const LABELLING_SLOTS = 1024;

export interface Tuned extends Learned {
  /** Writes the best epoch as a Hugging Face folder. */
  save(pathOf: (name: string) => string): Promise<void>;
}

export async function fineTune(
  files: ModelFiles,
  sentences: readonly DatasetRow[],
  lesson: Lesson,
  supervisor: Supervisor & { warn(message: string): void },
): Promise<Tuned> {
  const { task } = lesson;
  const model = openModel(files);
  const train = sentences.filter(({ split }) => split === 'train');
  const labels = labelSet(train, CLASSES[task]);
  const network = await transformer(model, task, labels, sentences);
  if (network.truncated > 0) {
    supervisor.warn(`cut ${plural(network.truncated, 'pair')} to the model's window of ${network.window} tokens`);
  }
  const shapes = { ...encoderShapes(model.config), ...headWeights(network) };
  const fresh = drawWeights(headWeights(network), new Random(lesson.seed));
  const start = new Map([...network.narrow(model.read(encoderShapes(model.config))), ...fresh]);
  const learned = await learn(
    { network, sentences, start, adam: task === 'nli' ? MNLI_ADAM : PLAIN_ADAM },
    lesson,
    supervisor,
  );
  return {
    ...learned,
    save(pathOf) {
      const weights = network.widen(learned.weights, model.read({ [WORD_TABLE]: shapes[WORD_TABLE] }));
      const tensors = asTensors(weights, shapes);
      return writeModel(pathOf, { ...model, head: TRANSFORMERS_HEADS[task], extra: taskFields(task, labels), tensors });
    },
  };
}

/** Applies a folder that `fineTune` saved. */
export async function applyTuned(files: ModelFiles, sentences: readonly Sentence[]): Promise<Labels[]> {
  const model = openModel(files);
  const { task, labels } = taskOf(files);
  const network = await transformer(model, task, labels, sentences);
  const layout = labellingLayout(network, [...sentences.keys()], LABELLING_SLOTS);
  const graphs = { label: labellingGraph(network, layout.grid) };
  using program = new Program({ weights: { ...network.weights, ...headWeights(network) }, graphs });
  program.write(network.narrow(model.read({ ...encoderShapes(model.config), ...headWeights(network) })));
  return label(program, 'label', network, layout);
}
