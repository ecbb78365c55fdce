import type { PipelineStatus, StageOutline, StageStatus } from '../api/status.js';
import type { Counts } from '../engine/store/record.js';
import { groupBy, sum } from '../lib/algorithms/collections.js';
import { formatBytes, formatCount } from '../lib/messages/units.js';
import { type Example, examplesOf } from './examples.js';
import { bar, type Content, type Html, html } from './html.js';
import { publicMessage } from './privacy.js';
import { forgetExamples, sampleOf } from './samples.js';

/** Documents and text through each stage, from each source down. */

const MOST_STEPS = 100;
const MOST_COUNTS = 12;

interface Step {
  readonly stage: StageStatus;
  readonly documents: number;
  readonly bytes: number;
  /** Why `bytes` is not exact. */
  readonly caveat?: string;
}

async function stepOf(stage: StageStatus, { store }: PipelineStatus): Promise<Step> {
  const sample = await sampleOf(stage, store);
  const documents = stage.report?.rows ?? 0;
  if (sample) return { stage, documents, bytes: sample.textBytes, caveat: sample.caveat && `from ${sample.caveat}` };
  const bytes = sum(stage.result?.shards ?? [], (shard) => shard.bytes);
  return { stage, documents, bytes, caveat: 'with ids and URLs, since the rows are not stored' };
}

function sourceOf(stage: StageStatus, status: PipelineStatus): StageStatus {
  const [first] = stage.node.from;
  return first?.kind === 'documents' ? sourceOf(status.of(first), status) : stage;
}

function countList(title: string, counts: Counts, { origin }: StageOutline): Content {
  const largest = Object.entries(counts).sort(([, first], [, second]) => second - first);
  const chips = largest
    .slice(0, MOST_COUNTS)
    .map(
      ([name, count]) =>
        html`<span class="chip">${publicMessage(name, origin.folder)} <b>${formatCount(count)}</b></span> `,
    );
  const rest = largest.length > MOST_COUNTS && `and ${largest.length - MOST_COUNTS} more`;
  return largest.length > 0 && html`<p class="counts">${title} ${chips}${rest}</p>`;
}

function quotes(title: string, examples: readonly Example[]): Content {
  const quote = ({ source, text, reason }: Example): Html =>
    html`<figure class="quote"><figcaption>${reason && html`<span class="chip">${reason}</span> `}${source}</figcaption>
      <blockquote dir="auto">${text}</blockquote></figure>`;
  return examples.length > 0 && html`<div><h4>${title}</h4>${examples.map(quote)}</div>`;
}

async function stepHtml(
  step: Step,
  at: number,
  steps: readonly Step[],
  status: PipelineStatus,
  nodes: readonly StageOutline[],
): Promise<Html> {
  const { stage, documents, bytes, caveat } = step;
  const { name, node, report } = stage;
  const inputs = node.from.map((input) => input.name).join(', ');
  const origin = at > 0 && inputs !== steps[at - 1].stage.name && ` of ${inputs}`;
  const label = html`<div class="name"><b>${name}</b> <small>${node.stage.name}${origin}</small></div>`;
  if (!stage.result || !report) return html`<li class="step">${label}<small>Not run yet.</small></li>`;
  const [mostDocuments, mostBytes] = [steps.map((one) => one.documents), steps.map((one) => one.bytes)].map((all) =>
    Math.max(...all),
  );
  const { kept, dropped } = examplesOf(stage, status, nodes);
  const removes = Object.keys(report.dropped).length > 0 || 'lines removed' in report.counts;
  const advice =
    removes &&
    node.from.length > 0 &&
    !node.spec.keepsRejects &&
    html`<p class="note">With <code>keep-rejected: true</code>, this also shows removed lines, and each reason.</p>`;
  return html`<li class="step">${label}
    <div>${formatCount(documents)} <small>documents</small>${bar(documents, mostDocuments)}</div>
    <div class="text">${caveat && '≈ '}${formatBytes(bytes)} <small>${caveat ?? 'of text'}</small>${bar(bytes, mostBytes)}</div>
    <div class="removed">${countList('documents dropped', report.dropped, node)}
    ${Object.entries(report.counts).map(([group, counts]) => countList(group, counts, node))}
    ${
      kept.length + dropped.length > 0 &&
      html`<details><summary>Examples</summary>
        <div class="quotes">${quotes('Kept', kept)}${quotes('Dropped', dropped)}</div>${advice}</details>`
    }</div></li>`;
}

export async function funnel(status: PipelineStatus, nodes: readonly StageOutline[]): Promise<Content> {
  forgetExamples(status.store);
  const stages = status.stages.filter(({ node }) => node.kind === 'documents');
  const cards: Html[] = [];
  for (const chain of groupBy(stages.slice(0, MOST_STEPS), (stage) => sourceOf(stage, status)).values()) {
    const steps: Step[] = [];
    for (const stage of chain) steps.push(await stepOf(stage, status));
    const items: Html[] = [];
    for (const [at, step] of steps.entries()) items.push(await stepHtml(step, at, steps, status, nodes));
    cards.push(html`<ol class="card funnel">${items}</ol>`);
  }
  const rest = html`<p class="note">These are the first ${MOST_STEPS} of ${formatCount(stages.length)} stages.</p>`;
  return cards.length > 0 && [cards, stages.length > MOST_STEPS && rest];
}
