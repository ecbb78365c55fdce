import type { Row } from '../harness.js';
import { trainingRows } from '../training.js';

/** Apart from the other training rows, since a processor without bfloat16 takes long to emulate it. */

export const position = 22;

export default function rows(): AsyncIterable<Row> {
  return trainingRows(
    'bf16',
    { size: 'small', runtime: 'tensorflow', target: 1 },
    { size: 'small', runtime: 'pytorch', target: 1.1 },
    { size: 'base', runtime: 'pytorch', target: 1 },
  );
}
