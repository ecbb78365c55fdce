import type { Kind } from './kinds.js';

/** The kinds of stage whose rows are a few figures, which a run's summary and the report show whole. */
export const FIGURE_KINDS: readonly Kind[] = [
  'corpus-statistics',
  'column-statistics',
  'dataset-statistics',
  'scores',
  'comparisons',
  'model',
];
