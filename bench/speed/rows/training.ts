import type { Row } from '../harness.js';
import { trainingRows } from '../training.js';

export const position = 20;

export default function rows(): AsyncIterable<Row> {
  return trainingRows(
    'fp32',
    { size: 'small', runtime: 'tensorflow', target: 1 },
    { size: 'small', runtime: 'pytorch', target: 1.1 },
    { size: 'base', runtime: 'pytorch', target: 1 },
  );
}
