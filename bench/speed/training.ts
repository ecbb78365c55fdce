import { join } from 'node:path';
import { formatCount } from '../../lib/messages/units.js';
import { readConfig } from '../../lib/model/config-file.js';
import { pretrainingFlops } from '../../lib/model/flops.js';
import { CONFIG_FILE } from '../../lib/model/folder.js';
import type { Precision } from '../../lib/model/graph/program.js';
import { type Row, timePython } from './harness.js';
import { MODEL_CORES, models, RUNTIME_NAMES, type RuntimeName, timeModel } from './models.js';

/** Both sides take the same steps from the same weights, on the GPU if they find one, and must end at the same loss. */

interface Sequence {
  readonly ids: number[];
}

const UNTIMED_STEPS = 2;
const SIZES = {
  modernbert: { batch: 16, length: 128, steps: 12, dropout: 0, lossTolerance: 0.002 },
  'modernbert-long': { batch: 1, length: 2048, steps: 12, dropout: 0, lossTolerance: 0.002 },
  small: { batch: 16, length: 128, steps: 12, dropout: 0, lossTolerance: 0.002 },
  // The two sides draw other dropout masks.
  base: { batch: 4, length: 128, steps: 4, dropout: 0.1, lossTolerance: 0.02 },
};

interface Case {
  readonly size: keyof typeof SIZES;
  readonly runtime: RuntimeName;
  readonly target: number;
  /** Whether the peer uses torch.compile, and we do if we can. */
  readonly compile?: boolean;
}

/** Of our matrix products, forward and backward. */
function operations(folder: string, tokens: number, length: number): number {
  const { config } = readConfig({ path: join(folder, CONFIG_FILE), name: CONFIG_FILE });
  return tokens * pretrainingFlops(config, config.vocabulary, length);
}

export async function* trainingRows(precision: Precision, ...cases: Case[]): AsyncIterable<Row> {
  for (const { size, runtime, target, compile = false } of cases) {
    const { batch, length, steps, dropout, lossTolerance } = SIZES[size];
    const prepared = models(size);
    const sequences = prepared.rows<Sequence>(`${size}-shards`).filter(({ ids }) => ids.length === length);
    const batches = Array.from({ length: UNTIMED_STEPS + steps }, (_, at) =>
      sequences.slice(at * batch, (at + 1) * batch),
    );
    const [untimed, timed] = [batches.slice(0, UNTIMED_STEPS), batches.slice(UNTIMED_STEPS)];
    const job = { folder: prepared.path(size), untimed, timed, precision, dropout, compile, rate: 1e-4 };
    yield {
      name: `Training step, ${size}, ${precision}, ${RUNTIME_NAMES[runtime]}`,
      peer: compile ? 'transformers, compiled' : 'transformers',
      target,
      cores: MODEL_CORES,
      ours: (cores) => timeModel(cores, runtime, 'train', job),
      theirs: (cores) => timePython(cores, 'torch_train', job),
      tolerance: { loss: lossTolerance },
      remark({ wallSeconds, work }) {
        const bare = timePython(MODEL_CORES, 'torch_product', { precision });
        const [ours, limit] = [
          operations(job.folder, work.tokens, length) / wallSeconds,
          bare.work.operations / bare.wallSeconds,
        ];
        const share = `${Math.round((100 * ours) / limit)}% of a bare product's ${Math.round(limit / 1e9)} GFLOP/s`;
        return `${formatCount(Math.round(work.tokens / wallSeconds))} tokens/s, ${share}`;
      },
    };
  }
}
