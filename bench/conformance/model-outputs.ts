import { encoderShapes } from '../../lib/model/architecture.js';
import { encoderInputs, hiddenStates } from '../../lib/model/encoder.js';
import { logitsAt, soleSequence } from '../../lib/model/fill-mask.js';
import { type ModelFiles, openModel } from '../../lib/model/folder.js';
import { Program, type Scope } from '../../lib/model/runtime/program.js';
import type { Tensor } from '../../lib/model/runtime/tensorflow.js';

/** Our side of checks/transformers.ts, which runs in a process that has TensorFlow. Every result is flat. */

export function logits(files: ModelFiles, ids: number[]): number[] {
  return [...logitsAt(openModel(files), ids, [...ids.keys()])];
}

/** The embeddings, then each layer. */
export function states(files: ModelFiles, ids: number[]): number[] {
  const model = openModel(files);
  const weights = encoderShapes(model.config);
  const outputs = (scope: Scope): Record<string, Tensor> =>
    Object.fromEntries(hiddenStates(scope, model.config).entries());
  using program = new Program({ weights, graphs: { states: { inputs: encoderInputs(1, ids.length), outputs } } });
  program.write(model.read(weights));
  return Object.values(program.run('states', soleSequence(ids, model.config))).flatMap((layer) => [...layer]);
}
