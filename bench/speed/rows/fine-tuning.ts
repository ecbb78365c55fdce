import { type Row, timePython } from '../harness.js';
import { MODEL_CORES, models, RUNTIME_NAMES, timeModel } from '../models.js';

/** The small model on Sequoia, in fp32. The time runs from loading the weights to the last answer, tracing included. */

export const position = 21;

export default async function* rows(): AsyncIterable<Row> {
  const prepared = models('long', 'sequoia');
  const job = { folder: prepared.path('long'), sentences: prepared.rows('sequoia'), batch: 16, rate: 5e-4 };
  for (const runtime of ['tensorflow', 'pytorch'] as const) {
    const common = { peer: 'transformers', target: runtime === 'pytorch' ? 1.3 : 1, cores: MODEL_CORES };
    yield {
      ...common,
      name: `Fine-tuning one epoch, ${RUNTIME_NAMES[runtime]}`,
      ours: (cores) => timeModel(cores, runtime, 'fine-tune', job),
      theirs: (cores) => timePython(cores, 'transformers_tune', job),
      // The order of the sentences and the draws differ.
      tolerance: { rightTags: 0.03 },
    };
    yield {
      ...common,
      name: `\`embed\`, ${RUNTIME_NAMES[runtime]}`,
      ours: (cores) => timeModel(cores, runtime, 'embed', job),
      theirs: (cores) => timePython(cores, 'transformers_embed', job),
      tolerance: { firstColumnSquares: 1e-3 },
    };
  }
}
