import type { PipelineStatus } from '../../dist/api/status.js';
import { CostEstimator } from '../../dist/engine/schedule/cost.js';
import { formatCount, formatFlops } from '../../dist/lib/messages/units.js';

function flopsOf(status: PipelineStatus, name: string): number {
  const estimator = new CostEstimator(status.store, (node) => status.of(node).result);
  return estimator.whole(status.of({ name }).node)?.flops ?? Number.NaN;
}

/** Sets the study's model of the whole crawl beside the paper's. */
export function cheaperThan(paper: PipelineStatus, study: PipelineStatus): string {
  const [theirs, ours] = [flopsOf(paper, 'model/oscar/1'), flopsOf(study, 'model/whole/1')];
  const times = formatCount(Number((theirs / ours).toPrecision(2)));
  return `By \`plan\`'s estimate, one model takes ${formatFlops(ours)} here and ${formatFlops(theirs)} in the paper: ${times} times as much.\n`;
}
