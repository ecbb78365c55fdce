import { basename } from 'node:path';
import type { InputStage } from '../../../../engine/pipeline/stage.js';
import { UsageError } from '../../../../lib/messages/errors.js';
import type { Kind } from '../../../../schemas/kinds.js';
import { type Asked, fileEndingOf } from '../style.js';

/** What the export of a model refuses before anything is trained. */

/** A fine-tuned model lies beside its predictions. */
export const MODEL_KINDS: readonly Kind[] = ['model', 'predictions'];

const FOR_ROWS = ['format', 'compression', 'partition-by'] as const;
const WEIGHTS_ENDING = /\.(safetensors|pth?|ckpt|onnx|gguf)$/;

export function isModel(kind: Kind | undefined): boolean {
  return kind !== undefined && MODEL_KINDS.includes(kind);
}

export function checkModelExport(asked: Asked, from: readonly InputStage[]): void {
  const [{ name, use, params }] = from;
  if (from.length > 1)
    throw new UsageError(`a folder holds one model, but "from" gives ${from.length}. Export each to its own folder.`);
  if (use === 'train-head') {
    throw new UsageError(
      `"${name}" is a BiLSTM on frozen vectors, which transformers cannot load. ` +
        'Export a fine-tune stage, or take its files from `affinage path`.',
    );
  }
  if (params['keep-model'] === false)
    throw new UsageError(`"${name}" has keep-model: false, so there is no model to export. Leave that out.`);
  const forRows = FOR_ROWS.find((parameter) => asked[parameter] !== undefined);
  if (forRows)
    throw new UsageError(`"${forRows}" does not apply to a model, which is written as a Hugging Face folder`);
  const folder = basename(asked.to ?? '').toLowerCase();
  const ending = fileEndingOf(folder) ?? WEIGHTS_ENDING.exec(folder)?.[0];
  if (ending) throw new UsageError(`"to" ends in ${ending}, but a model is several files. Name a folder.`);
}
