import type { PipelineStatus, StageStatus } from '../api/status.js';
import { sum } from '../lib/algorithms/collections.js';
import { formatBytes, formatCount, formatDuration } from '../lib/messages/units.js';
import { progressNote } from './curves.js';
import { familiesOf, type StageFamily } from './families.js';
import { bar, type Content, type Html, html } from './html.js';
import { publicMessage } from './privacy.js';

/** The graph, drawn as rails beside a row for each stage or matrix. */

const LANE_WIDTH = 14;
const MOST_WIDTH = 112;
const DOT_HEIGHT = 19;
const MOST_WARNINGS = 3;
const STATES = {
  cached: 'done',
  stale: 'to run',
  waiting: 'waiting',
  failed: 'failed',
  training: 'training',
  interrupted: 'interrupted',
};

export function secondsOf(stages: readonly StageStatus[]): number {
  return sum(stages, ({ report }) => report?.seconds ?? 0);
}

export function sizeOf(stages: readonly StageStatus[]): number {
  const files = stages.flatMap(({ result }) => (result ? [...result.shards, ...Object.values(result.files)] : []));
  return sum(new Map(files.map(({ sha256, size }) => [sha256, size])).values(), (size) => size);
}

function stateOf(members: readonly StageStatus[]): keyof typeof STATES {
  const has = (state: string): boolean => members.some(({ plan }) => plan.state === state);
  const training = members.flatMap((member) => member.training ?? []);
  if (members.some(({ failure }) => failure)) return 'failed';
  if (training.length > 0) return training.some(({ isLive }) => isLive) ? 'training' : 'interrupted';
  if (has('stale')) return 'stale';
  return has('waiting') ? 'waiting' : 'cached';
}

function rails({ members, lane, joining, passing, isNeeded }: StageFamily, xOf: (lane: number) => number): Html {
  const down = (x: number, from: number): Html => html`<line x1="${x}" x2="${x}" y1="${from}" y2="100%"/>`;
  const x = xOf(lane);
  const join = (from: number): Html => html`<path d="M${from} 0Q${from} ${DOT_HEIGHT} ${x} ${DOT_HEIGHT}"/>`;
  return html`<svg class="rails" aria-hidden="true">${passing.map((other) => down(xOf(other), 0))}
    ${joining.map(xOf).map(join)}${isNeeded && down(x, DOT_HEIGHT)}
    <circle class="${stateOf(members)}" cx="${x}" cy="${DOT_HEIGHT}" r="${members.length > 1 ? 5.5 : 4}"/></svg>`;
}

function line(name: Content, members: readonly StageStatus[], longest: number): Html {
  const done = members.filter(({ result }) => result);
  const state = stateOf(members);
  const isPartly = state !== 'failed' && done.length > 0 && done.length < members.length;
  const seconds = secondsOf(members);
  return html`<span class="name">${name}</span>
    <span class="state ${state}">${isPartly ? `${done.length} of ${members.length} done` : STATES[state]}</span>
    <span class="time">${seconds > 0 && [formatDuration(seconds), bar(seconds, longest)]}</span>
    <span>${done.length > 0 && formatBytes(sizeOf(done))}</span>
    <span class="rows">${done.length > 0 && formatCount(sum(done, ({ report }) => report?.rows ?? 0))}</span>`;
}

function stageHtml(stage: StageStatus, longest: number): Html {
  const { name, node, plan, report } = stage;
  const warnings = [...new Set(report?.warnings)];
  const rest = warnings.length > MOST_WARNINGS ? [`${warnings.length - MOST_WARNINGS} more`] : [];
  const attempt = [progressNote(stage) ?? [], stage.failure?.message.split('\n')[0] ?? []].flat();
  // A plan knows nothing of an attempt that left no finished task.
  const why = attempt.length > 0 ? plan.why.filter((cause) => cause !== 'never run') : plan.why;
  const remarks = [
    ...attempt,
    ...why,
    ...[...warnings.slice(0, MOST_WARNINGS), ...rest].map((text) => `warning: ${text}`),
  ];
  const label = html`<b>${name}</b> <small>${node.stage.name}</small>${remarks.map((text) => html`<small class="why">${publicMessage(text, node.origin.folder)}</small>`)}`;
  return html`<div class="line">${line(label, [stage], longest)}</div>`;
}

function familyHtml({ name, members }: StageFamily, longest: number): Html {
  if (members.length === 1) return stageHtml(members[0], longest);
  const uses = [...new Set(members.map(({ node }) => node.stage.name))].join(', ');
  const label = html`<b>${name}</b> <small>${uses}</small> <span class="chip">× ${formatCount(members.length)}</span>`;
  return html`<details><summary class="line">${line(label, members, longest)}</summary>
    ${members.map((member) => stageHtml(member, longest))}</details>`;
}

export function graph(status: PipelineStatus): Html {
  const families = familiesOf(status);
  const lanes = families.reduce((most, { lane }) => Math.max(most, lane + 1), 1);
  const laneWidth = Math.min(LANE_WIDTH, MOST_WIDTH / lanes);
  const xOf = (lane: number): number => Math.round(LANE_WIDTH / 2 + lane * laneWidth);
  const longest = families.reduce((most, { members }) => Math.max(most, secondsOf(members)), 0);
  return html`<ol class="card graph" style="--rails:${xOf(lanes - 1) + LANE_WIDTH}px">
    <li><div class="line heading"><span class="name">Stage</span><span>State</span><span>Task time</span><span>Size</span><span class="rows">Rows</span></div></li>
    ${families.map((family) => html`<li>${rails(family, xOf)}${familyHtml(family, longest)}</li>`)}</ol>`;
}
