import type { Row } from '../harness.js';
import { trainingRows } from '../training.js';

/** Apart from the other training rows, since a processor without bfloat16 takes long to emulate it. */

export const position = 22;

export default function rows(): AsyncIterable<Row> {
  return trainingRows('bf16', { size: 'small' }, { size: 'base' });
}
