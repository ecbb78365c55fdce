import { z } from 'zod';
import { type NamedFile, parseFields, readConfig } from './config-file.js';

/** What the config.json of a model that classifies whole texts says of its outputs. */

export interface ClassifierOutputs {
  readonly labels: readonly string[];
  /** What makes scores of its logits: probabilities that sum to 1, a probability for each label, or nothing. */
  readonly activation: 'softmax' | 'sigmoid' | 'none';
  /** The same, as fields of config.json. */
  readonly fields: object;
}

const MOST_LABELS = 1_000_000;

const schema = z.object({
  id2label: z
    .record(z.string(), z.coerce.string())
    .refine((labels) => Object.keys(labels).every((id, at) => id === String(at)), 'expected the ids from 0 on')
    .nullish(),
  num_labels: z.int().min(1).max(MOST_LABELS).default(2),
  problem_type: z.enum(['regression', 'single_label_classification', 'multi_label_classification']).nullish(),
});

export function labelFields(labels: readonly string[]): object {
  return { id2label: { ...labels }, label2id: Object.fromEntries(labels.map((label, id) => [label, id])) };
}

/** Nothing if the model has another head. */
export function readClassifierOutputs(file: NamedFile): ClassifierOutputs | undefined {
  const { head, json } = readConfig(file);
  if (head !== 'ForSequenceClassification') return undefined;
  const { id2label, num_labels, problem_type } = parseFields(file, json, schema);
  const labels = id2label ? Object.values(id2label) : Array.from({ length: num_labels }, (_, id) => `LABEL_${id}`);
  const isRaw = labels.length === 1 || problem_type === 'regression';
  return {
    labels,
    activation: isRaw ? 'none' : problem_type === 'multi_label_classification' ? 'sigmoid' : 'softmax',
    fields: { ...labelFields(labels), ...(problem_type && { problem_type }) },
  };
}
