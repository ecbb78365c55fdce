import type { PipelineStatus, StageOutline, StageStatus } from '../api/status.js';
import { outputName } from '../engine/pipeline/outputs.js';
import type { Shard } from '../engine/task/values.js';
import { groupBy, sum } from '../lib/algorithms/collections.js';
import { formatBytes, formatCount, plural } from '../lib/messages/units.js';
import { isCorpus } from '../schemas/kinds.js';
import { countList, removalList } from './breakdowns.js';
import { cutsCard } from './cuts.js';
import { quotedShards, quotes } from './examples.js';
import { Examiner, type Findings } from './filters.js';
import { bar, type Content, type Html, html, percentOf } from './html.js';
import { removalsOf } from './removals.js';
import { forgetExamples, sampleOf } from './samples.js';

/** Documents and text through each stage, from each source down, and the cuts of the filters among them. */

const MOST_STEPS = 100;
const MOST_QUOTED_REASONS = 30;

interface Size {
  readonly documents: number;
  readonly bytes: number;
  /** Why `bytes` is not exact. */
  readonly caveat?: string;
}

interface Step extends Size {
  readonly stage: StageStatus;
  readonly input: Size;
}

async function sizeOf(shards: readonly Shard[], { store }: PipelineStatus): Promise<Size> {
  const sample = await sampleOf(shards, store);
  const documents = sum(shards, ({ rows }) => rows);
  if (sample) return { documents, bytes: sample.textBytes, caveat: sample.caveat && `from ${sample.caveat}` };
  const bytes = sum(shards, (shard) => shard.bytes);
  return { documents, bytes, caveat: 'with ids and URLs, since the rows are not stored' };
}

async function stepOf(stage: StageStatus, status: PipelineStatus): Promise<Step> {
  const input = await sizeOf(stage.result ? status.inputOf(stage.node) : [], status);
  return { stage, input, ...(await sizeOf(stage.result?.shards ?? [], status)) };
}

/** The stage at the head of a funnel: a source, or one that joins the documents of several. */
function headOf(stage: StageStatus, status: PipelineStatus, known: Map<StageStatus, StageStatus>): StageStatus {
  const inputs = stage.node.from.filter(({ kind }) => isCorpus(kind));
  const heads = new Set(inputs.map((input) => known.get(status.of(input))));
  const head = (heads.size === 1 && [...heads][0]) || stage;
  known.set(stage, head);
  return head;
}

/** As `from` names them. */
export function inputNames({ from, pickedOutputs }: StageOutline): string[] {
  return from.map(({ name }, at) => (pickedOutputs[at] === undefined ? name : `${name}@${pickedOutputs[at]}`));
}

/** The documents of each `name@output`. A stage below one output passes its folder on, and has no outputs of its own. */
function outputsOf({ name, result, report }: StageStatus): Record<string, number> {
  const byFolder = report?.counts.outputs ? groupBy(result?.shards ?? [], ({ folder }) => folder ?? '') : [];
  return Object.fromEntries(
    [...byFolder].map(([folder, shards]) => [`${name}@${outputName(folder)}`, sum(shards, ({ rows }) => rows)]),
  );
}

async function stepHtml(step: Step, steps: readonly Step[], status: PipelineStatus, findings: Findings): Promise<Html> {
  const { stage, documents, bytes, caveat, input } = step;
  const { name, node, report, failure } = stage;
  const inputs = inputNames(node).join(', ');
  const origin = inputs && inputs !== steps[steps.indexOf(step) - 1]?.stage.name && ` of ${inputs}`;
  const label = html`<div class="name"><b>${name}</b> <small>${node.stage.name}${origin}</small></div>`;
  if (failure) return html`<li class="step">${label}<small><a class="failed" href="#failures">Failed.</a></small></li>`;
  if (!stage.result || !report) return html`<li class="step">${label}<small>Not run yet.</small></li>`;
  const [mostDocuments, mostBytes] = [steps.map((one) => one.documents), steps.map((one) => one.bytes)].map((all) =>
    Math.max(...all),
  );
  const { quoter, meanings, evidence } = findings;
  const { byReason, unexplained } = await removalsOf(stage, status, quoter, evidence?.rejects);
  const kept = quoter.kept();
  const dropped = [...byReason.slice(0, MOST_QUOTED_REASONS).flatMap(({ examples }) => examples), ...unexplained];
  const advice =
    node.from.length > 0 &&
    !node.spec.keepsRejects &&
    byReason.length > 1 &&
    byReason.some(({ bytes }) => bytes === undefined) &&
    html`<p class="note">With <code>keep-rejected: true</code>, every reason has its size and its examples.</p>`;
  const ofInput = (part: number, whole: number): Content => whole > 0 && `, ${percentOf(part, whole)} of its input`;
  const [noun, body] = node.kind === 'pages' ? ['page', 'of HTML'] : ['document', 'of text'];
  const { 'lines removed': _, outputs, ...others } = report.counts;
  return html`<li class="step">${label}
    <div class="size"><p>${formatCount(documents)} <small>${plural(documents, noun).replace(/^\S+ /, '')}${ofInput(documents, input.documents)}</small></p>${bar(documents, mostDocuments)}</div>
    <div class="size text"><p>${caveat && '≈ '}${formatBytes(bytes)} <small>${caveat ?? [body, !input.caveat && ofInput(bytes, input.bytes)]}</small></p>${bar(bytes, mostBytes)}</div>
    <div class="removed">${removalList(byReason, input, meanings, node)}${countList('outputs, in documents', outputsOf(stage), node)}
    ${Object.entries(others).map(([group, counts]) => countList(group, counts, node))}${advice}
    ${
      kept.length + dropped.length > 0 &&
      html`<details><summary>Examples</summary>
        <div class="quotes">${quotes('Kept', kept)}${quotes('Dropped', dropped)}</div></details>`
    }</div></li>`;
}

export async function funnelAndCuts(
  status: PipelineStatus,
  nodes: readonly StageOutline[],
): Promise<{ funnel: Content; cuts: Html[] }> {
  forgetExamples(status.store);
  const stages = status.stages.filter(({ node }) => isCorpus(node.kind));
  await status.store.fetch(stages.slice(0, MOST_STEPS).flatMap(quotedShards));
  const [examiner, heads] = [new Examiner(status, nodes), new Map<StageStatus, StageStatus>()];
  const [cards, cuts]: Html[][] = [[], []];
  for (const chain of groupBy(stages.slice(0, MOST_STEPS), (stage) => headOf(stage, status, heads)).values()) {
    const steps: Step[] = [];
    for (const stage of chain) steps.push(await stepOf(stage, status));
    const items: Html[] = [];
    for (const step of steps) {
      const findings = await examiner.findingsOn(step.stage);
      items.push(await stepHtml(step, steps, status, findings));
      const card = cutsCard(step.stage, findings);
      if (card) cuts.push(html`${card}`);
    }
    cards.push(html`<ol class="card funnel">${items}</ol>`);
  }
  const rest = html`<p class="note">These are the first ${MOST_STEPS} of ${formatCount(stages.length)} stages.</p>`;
  return { funnel: cards.length > 0 && [cards, stages.length > MOST_STEPS && rest], cuts };
}
