import { type Row, timePython } from '../harness.js';
import { MODEL_CORES, models, timeModel } from '../models.js';
import { trainingRows } from '../training.js';

/** ModernBERT's training step, and a published classifier over crawled documents, from loading it to the last answer. */

export const position = 22;

/** A CPU is faster with small batches, which stay in its cache. */
const PEER_BATCH = 8;

export default async function* rows(): AsyncIterable<Row> {
  yield* trainingRows(
    'fp32',
    { size: 'modernbert', runtime: 'pytorch', target: 1 },
    { size: 'modernbert-long', runtime: 'pytorch', target: 1 },
  );
  const prepared = models('classifier', 'few');
  const texts = prepared.rows<{ text: string }>('few').map(({ text }) => text);
  const job = { folder: prepared.path('classifier'), texts, batch: PEER_BATCH };
  yield {
    name: '`classify` with an encoder, PyTorch',
    peer: 'transformers',
    target: 1.2,
    cores: MODEL_CORES,
    ours: (cores) => timeModel(cores, 'pytorch', 'classify', job),
    theirs: (cores) => timePython(cores, 'transformers_classify', job),
    tolerance: { logitSquares: 1e-4 },
    remark: ({ wallSeconds, work }) => `${(work.documents / wallSeconds).toFixed(1)} documents/s`,
  };
}
