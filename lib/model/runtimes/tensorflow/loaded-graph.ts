import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DataError } from '../../../messages/errors.js';
import { bindAttributes } from './attributes.js';
import { type Edge, type GraphDef, typeOf, type Values } from './graph-def.js';
import { backend } from './library.js';
import { TAG } from './saved-model.js';

export interface Fed {
  readonly edge: Edge;
  readonly shape: readonly number[];
  readonly values: Values;
}

/** The binding lends TensorFlow the JavaScript buffer, and crashes if one of TensorFlow's threads lets go of it last. */
function copyIn({ shape, values }: Fed): number {
  const { binding } = backend;
  const type = typeOf(values);
  const lent = binding.createTensor([...shape], type, values);
  const [copy] = binding.executeOp('DeepCopy', bindAttributes({ T: { type } }), [lent], 1);
  binding.deleteTensor(lent);
  return copy.id;
}

function temporaryFolder(): string {
  try {
    return mkdtempSync(join(tmpdir(), 'affinage-graph-'));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const fault = code === 'ENOENT' ? 'does not exist' : `cannot be written to (${code})`;
    throw new DataError(
      `the folder for temporary files, ${tmpdir()}, ${fault}. Set TMPDIR to one that you can write to`,
    );
  }
}

/** A graph loaded into TensorFlow. Its variables live there, on the device, from one run to the next. */
export class LoadedGraph {
  readonly #id: number;

  constructor(graph: GraphDef) {
    const folder = temporaryFolder();
    try {
      writeFileSync(join(folder, 'saved_model.pb'), graph.toSavedModel());
      this.#id = backend.binding.loadSavedModel(folder, TAG);
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  /** TensorFlow optimises the graph anew for each set of edges, so keep to a few sets. */
  run(feeds: readonly Fed[], fetches: readonly Edge[]): Values[] {
    const { binding } = backend;
    const inputs = feeds.map(copyIn);
    try {
      const outputs = binding.runSavedModel(this.#id, inputs, feeds.map(({ edge }) => edge).join(), fetches.join());
      return outputs.map(({ id }) => {
        const values = binding.tensorDataSync(id);
        binding.deleteTensor(id);
        return values;
      });
    } finally {
      for (const id of inputs) binding.deleteTensor(id);
    }
  }

  close(): void {
    backend.binding.deleteSavedModel(this.#id);
  }
}
