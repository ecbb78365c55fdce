import type { Row } from '../harness.js';
import { trainingRows } from '../training.js';

/** Apart from the other training rows, since both sides take a minute to compile. */

export const position = 23;

export default function rows(): AsyncIterable<Row> {
  return trainingRows('fp32', { size: 'small', runtime: 'pytorch', target: 1.1, compile: true });
}
