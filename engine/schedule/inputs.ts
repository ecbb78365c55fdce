import { pickOutput } from '../pipeline/outputs.js';
import { digestOf } from '../task/key.js';
import type { FileRef, Input } from '../task/values.js';

/** How the results of earlier stages reach a later one. */

function agreed<Value>(records: readonly Readonly<Record<string, Value>>[]): Record<string, Value> {
  const [first = {}, ...others] = records;
  const isShared = ([name, value]: [string, Value]): boolean =>
    others.every((other) => digestOf(other[name]) === digestOf(value));
  return Object.fromEntries(Object.entries(first).filter(isShared));
}

export function joinInputs(inputs: readonly Input[]): Input {
  if (inputs.length === 1) return inputs[0];
  return {
    kind: inputs[0]?.kind,
    shards: inputs.flatMap((input) => input.shards),
    files: agreed(inputs.map((input) => input.files)),
    meta: agreed(inputs.map((input) => input.meta)),
  };
}

/** The result with only the files of one sub-folder, such as a model's kept step. */
export function pickPart(result: Input, folder: string): Input {
  const inside = Object.entries(result.files).filter(([name]) => name.startsWith(`${folder}/`));
  return { ...result, files: Object.fromEntries(inside.map(([name, file]) => [name.slice(folder.length + 1), file])) };
}

/** A stage's result as another stage takes it: whole, one of its outputs or sub-folders, or one of its files. */
export function linkedResult(
  result: Input,
  stage: string,
  { folder, file, isTrial }: { folder?: string; file?: string; isTrial?: boolean },
): Input | FileRef {
  if (folder !== undefined && result.kind === 'documents') return pickOutput(result, folder, stage, isTrial);
  const picked = folder === undefined ? result : pickPart(result, folder);
  return file ? picked.files[file] : picked;
}
