import type { StageRun } from '../engine/schedule/stage-run.js';
import type { Store } from '../engine/store/store.js';
import { readBatch } from '../engine/task/context.js';
import { rowsOf } from '../lib/arrow/cells.js';
import type { CorpusRow } from '../lib/metrics/corpus-table.js';
import { table } from './terminal.js';

/** What `run` prints of a `comparison` stage: its table, then each verdict as a sentence. */

type Row = CorpusRow & { readonly passes?: number };

const NUMERIC = ['score', 'difference', 'models', 'passes'];

function cellsOf(row: Row): string[] {
  const shown = (value?: number): string =>
    value?.toFixed(row.metric === 'loss' ? 3 : 2).replace(/^-(?=[0.]+$)/, '') ?? '';
  const bounds = [row.difference_low, row.difference_high].map(shown);
  return [
    ...[row.set, row.corpus, row.metric, shown(row.value), shown(row.difference)],
    ...[bounds[0] && bounds.join(' to '), row.verdict ?? '', String(row.models), row.passes?.toFixed(2) ?? ''],
  ];
}

export function comparisonSummary({ result }: StageRun, store: Store): string {
  const rows = (result?.shards ?? []).flatMap((shard) => rowsOf<Row>(readBatch(store, shard)));
  const header = ['set', 'corpus', 'metric', 'score', 'difference', '95% interval', 'verdict', 'models', 'passes'];
  return [table(header, rows.map(cellsOf), NUMERIC), '', ...rows.flatMap(({ sentence }) => sentence ?? [])].join('\n');
}
