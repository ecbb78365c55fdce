import { Field, Float64, type RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { addColumn } from '../../../engine/task/columns.js';
import type { Result } from '../../../engine/task/values.js';
import { sum } from '../../../lib/algorithms/collections.js';
import { UsageError } from '../../../lib/messages/errors.js';
import { type ClassifierOutputs, readClassifierOutputs } from '../../../lib/model/classifier-config.js';
import { readConfig } from '../../../lib/model/config-file.js';
import { HEAD_WEIGHTS_FILE } from '../../../lib/model/downstream/head-files.js';
import { CONFIG_FILE } from '../../../lib/model/folder.js';
import { runTextModel, type TextModelParams } from '../../model/text-model.js';

/** Scores documents with a fine-tuned or published encoder. */

export interface EncoderParams extends TextModelParams {
  readonly output: { readonly classes: number };
  readonly activation: ClassifierOutputs['activation'];
  readonly label: number;
  readonly column: string;
}

export function outputsOf({ files }: Result): ClassifierOutputs {
  const config = files[CONFIG_FILE];
  if (!config && !files[HEAD_WEIGHTS_FILE])
    throw new UsageError('the stage in "model" kept no model. Give it keep-model: true');
  const outputs = config && readClassifierOutputs(config);
  const task = config && (readConfig(config).json.affinage as { task?: string } | undefined)?.task;
  if (outputs && task !== 'nli') return outputs;
  throw new UsageError('the model has no head that classifies one text. Tune one with fine-tune and task: classify');
}

function scoreOf(logits: Float32Array, { activation, label }: EncoderParams): number {
  if (activation === 'none') return logits[label];
  if (activation === 'sigmoid') return 1 / (1 + Math.exp(-logits[label]));
  return 1 / sum(logits, (logit) => Math.exp(logit - logits[label]));
}

export async function encode(batch: RecordBatch, task: Task<EncoderParams>): Promise<RecordBatch> {
  const { column, output } = task.params;
  const logits = await runTextModel(batch, task);
  const scores = Array.from({ length: batch.numRows }, (_, row) =>
    scoreOf(logits.subarray(row * output.classes, (row + 1) * output.classes), task.params),
  );
  return addColumn(batch, task, new Field(column, new Float64(), true), scores);
}
