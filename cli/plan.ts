import { planOf } from '../engine/run/plan.js';
import { formatBytes, formatCount } from '../lib/units.js';
import { openPipeline, openStore, survey } from './open.js';
import { type SelectionOptions, selection } from './run.js';
import { print, table } from './terminal.js';

export async function plan(file: string, names: string[], options: SelectionOptions): Promise<void> {
  const pipeline = await openPipeline(file, options);
  const plans = planOf(await survey(pipeline, { ...selection(pipeline, names, options), store: openStore(options) }));
  if (options.json) {
    print(JSON.stringify({ stages: Object.fromEntries(plans) }));
    return;
  }
  const rows = [...plans].map(([name, { state, run, cached, why, disk }]) => {
    const counts = [run, cached].map((tasks) => (state === 'waiting' ? '' : formatCount(tasks)));
    return [name, state, ...counts, disk ? `~${formatBytes(disk)}` : '', why.join('; ')];
  });
  print(table(['stage', 'state', 'to run', 'done', 'disk', 'why'], rows, ['to run', 'done', 'disk']));
}
