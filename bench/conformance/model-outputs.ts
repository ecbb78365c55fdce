import { encoderInputs, encoderShapes, hiddenStates } from '../../lib/model/encoder.js';
import { predictPieces, soleSequence } from '../../lib/model/fill-mask.js';
import { type ModelFiles, openModel } from '../../lib/model/folder.js';
import { recordProgram } from '../../lib/model/graph/program.js';
import type { Scope } from '../../lib/model/graph/scope.js';
import type { Tensor } from '../../lib/model/graph/tensor.js';
import type { RuntimeOptions } from '../../lib/model/runtimes/options.js';
import { startRuntime } from '../../lib/model/runtimes/start.js';

/** Our side of the checks against transformers, which runs in a process that can use the runtime. */

export async function logits(files: ModelFiles, ids: number[], options: RuntimeOptions): Promise<number[]> {
  await using runtime = await startRuntime(options);
  return [...(await predictPieces(runtime, openModel(files), ids, [...ids.keys()])).logits];
}

/** The embeddings, then each layer. */
export async function states(files: ModelFiles, ids: number[], options: RuntimeOptions): Promise<number[][]> {
  const model = openModel(files);
  const weights = encoderShapes(model.config);
  const outputs = (scope: Scope): Record<string, Tensor> =>
    Object.fromEntries(hiddenStates(scope, model.config).entries());
  await using runtime = await startRuntime(options);
  const session = await runtime.load(
    recordProgram({ weights, graphs: { states: { inputs: encoderInputs([1, ids.length]), outputs } } }),
  );
  await session.write(model.read(weights));
  return Object.values(await session.run('states', soleSequence(ids))).map((layer) => [...layer]);
}
