import { openPipeline, openStore, selection } from '../api/open.js';
import { statusOfPipeline } from '../api/status.js';
import { askFor } from '../engine/pipeline/located.js';
import type { StageNode } from '../engine/pipeline/pipeline.js';
import { type Compute, CostEstimator } from '../engine/schedule/cost.js';
import { sum } from '../lib/algorithms/collections.js';
import { formatBytes, formatCount, formatDuration, formatFlops, plural } from '../lib/messages/units.js';
import type { SelectionOptions } from './run.js';
import { print, table, tell } from './terminal.js';

/**
 * Only to give the total a meaning: no rate is measured on the user's machine. A CPU gains nothing from more
 * processes. A GPU's rates are shares of an H100's peaks: less on TensorFlow, which has no fused layers.
 */
const CPU_RATE = 1e11;
const GPU_RATES = { tensorflow: { fp32: 2e13, bf16: 5e13 }, pytorch: { fp32: 4e13, bf16: 3e14 } };
const DAY = 86_400;

function formatCompute(parts: readonly Compute[]): string {
  const known = parts.filter(({ flops }) => flops !== undefined);
  if (known.length === 0) return parts.length === 0 ? '' : '?';
  return `${known.length < parts.length ? '>' : '~'}${formatFlops(sum(known, ({ flops = 0 }) => flops))}`;
}

function gpuSeconds({ flops = 0, runsOn = {} }: Compute): number {
  const { runtime = 'tensorflow', precision = 'fp32', devices = 1, device } = runsOn;
  return flops / (device === 'cpu' ? CPU_RATE : devices * GPU_RATES[runtime][precision]);
}

function formatTime(seconds: number): string {
  return seconds < 2 * DAY ? formatDuration(seconds) : plural(Math.round(seconds / DAY), 'day');
}

function totalOf(parts: readonly Compute[]): string {
  const runs = `${plural(
    sum(parts, (part) => part.runs),
    'run',
  )} of a model to do`;
  const total = sum(parts, ({ flops = 0 }) => flops);
  if (total === 0) return `${runs}.`;
  const onCpu = `${runs}, ${formatCompute(parts)}: ${formatTime(total / CPU_RATE)} on a CPU of 100 GFLOP/s`;
  const onGpu = parts.filter(({ runsOn }) => runsOn?.device !== 'cpu');
  if (onGpu.length === 0) return `${onCpu}.`;
  const most = Math.max(...onGpu.map(({ runsOn }) => runsOn?.devices ?? 1));
  const settings = new Set(onGpu.map(({ runsOn }) => `${runsOn?.runtime} in ${runsOn?.precision ?? 'fp32'}`));
  const gpus = most > 1 ? `up to ${most} H100s` : 'one H100';
  return `${onCpu}, or about ${formatTime(sum(parts, gpuSeconds))} on ${gpus}, with ${[...settings].join(' and ')}.`;
}

export async function plan(file: string, names: string[], options: SelectionOptions): Promise<void> {
  const pipeline = await openPipeline(file, options);
  const status = await statusOfPipeline(pipeline, {
    ...selection(pipeline, names, options),
    store: await openStore(options, file),
  });
  const estimator = new CostEstimator(status.store, (node) => status.of(node).result);
  const costs = new Map(
    status.stages.map(({ node, plan }) => [
      node,
      plan.state === 'cached' ? undefined : estimator.remaining(node, plan.cached),
    ]),
  );
  const partsOf = (nodes: Iterable<StageNode>): Compute[] => [...nodes].flatMap((node) => costs.get(node) ?? []);
  for (const missing of status.missingVariables) tell(`note: ${askFor(missing)}`);
  if (options.json) {
    const stages = status.stages.map(({ name, node, plan }) => [name, { ...plan, compute: costs.get(node) }]);
    print(JSON.stringify({ stages: Object.fromEntries(stages) }));
    return;
  }
  const rows = status.stages.map(({ name, node, plan: { state, run, cached, why, disk } }) => {
    const counts = [run, cached].map((tasks) => (state === 'waiting' ? '' : formatCount(tasks)));
    // A score costs nothing itself, so it shows what asking for it alone would cost.
    const isResult = node.kind === 'scores' || node.kind === 'comparisons';
    const parts = partsOf(isResult ? pipeline.upTo([node]) : [node]);
    const compute = isResult && parts.length > 0 ? `(${formatCompute(parts)})` : formatCompute(parts);
    return [name, state, ...counts, disk ? `~${formatBytes(disk)}` : '', compute, why.join('; ')];
  });
  const numeric = ['to run', 'done', 'disk', 'compute'];
  print(table(['stage', 'state', ...numeric, 'why'], rows, numeric));
  const all = partsOf(costs.keys());
  if (all.length > 0) print(`\n${totalOf(all)}`);
}
