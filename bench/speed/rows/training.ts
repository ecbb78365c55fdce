import type { Row } from '../harness.js';
import { trainingRows } from '../training.js';

export const position = 20;

export default function rows(): AsyncIterable<Row> {
  return trainingRows('fp32', { size: 'small' }, { size: 'small', compile: true });
}
