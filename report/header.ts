import { isAbsolute, resolve } from 'node:path';
import type { PipelineStatus, StageStatus } from '../api/status.js';
import { askFor } from '../engine/pipeline/located.js';
import { readList } from '../engine/store/documents.js';
import type { RunRecord } from '../engine/store/history.js';
import { hasWholeLists } from '../engine/store/manifest.js';
import { isRemote } from '../lib/messages/paths.js';
import { formatBytes, formatCount, formatDuration, plural } from '../lib/messages/units.js';
import { RELEASE } from '../lib/system/release.js';
import { secondsOf, sizeOf } from './graph.js';
import { type Content, type Html, html } from './html.js';
import { publicMessage, withoutAbsolutePaths } from './privacy.js';

/** The top of the page: which run it describes, and what failed. */

const MOST_INPUTS = 6;
const MOST_FAILURES = 10;
const MOST_MESSAGE_LINES = 8;

export interface Subject {
  /** The pipeline's name, with what tells this page from the others of that pipeline. */
  readonly name: string;
  /** The stages that the command named, if it did. */
  readonly stages?: readonly string[];
}

function utc(time: string): string {
  return `${time.slice(0, 16).replace('T', ' ')} UTC`;
}

function runName({ id, time }: RunRecord): string {
  return `${id}, begun ${utc(time)}`;
}

function settingsOf({ context: { set = [], trial, folder } }: PipelineStatus): string[] {
  const settings = set.map((setting) => `--set ${withoutAbsolutePaths(setting, folder)}`);
  return trial ? [...settings, `--trial ${trial}`] : settings;
}

/** One line that says where an exported table came from. */
export function originOf({ name }: Subject, status: PipelineStatus): string {
  const { run } = status.context;
  return [`affinage ${RELEASE}`, name, run && `run ${runName(run)}`, ...settingsOf(status)].filter(Boolean).join('; ');
}

function inputOf({ name, manifest }: StageStatus, { store, context: { folder } }: PipelineStatus): Html[] {
  if (!manifest || !hasWholeLists(store, manifest)) return [];
  let [first, files, bytes] = ['', 0, 0];
  for (const source of readList(store, manifest.sources)) {
    first ||= source.name ?? '';
    bytes += source.size ?? 0;
    files++;
  }
  if (files === 0) return [];
  // A path that climbs out of the pipeline's folder tells as much as an absolute one.
  const shown = first && !isRemote(first) && !isAbsolute(first) ? resolve(folder, first) : first;
  const parts = [
    shown && `${withoutAbsolutePaths(shown, folder)}${files > 1 ? ` and ${plural(files - 1, 'more file')}` : ''}`,
    !shown && plural(files, 'file'),
    bytes > 0 && formatBytes(bytes),
  ];
  return [html`<p><b>${name}</b> ${parts.filter(Boolean).join(', ')}</p>`];
}

function identity({ stages }: Subject, status: PipelineStatus): Html {
  const { run, isLive } = status.context;
  const inputs = status.stages.flatMap((stage) => inputOf(stage, status));
  const rest = inputs.length > MOST_INPUTS && `and those of ${plural(inputs.length - MOST_INPUTS, 'more stage')}`;
  const settings = settingsOf(status).map((setting) => html`<code>${setting}</code> `);
  const entries: [string, Content][] = [
    ['Run', run ? `${runName(run)}, ${isLive ? 'running' : run.outcome}` : 'none yet with these settings'],
    ['Settings', settings.length > 0 ? settings : 'no --set'],
    ['Stages', stages?.length ? `only ${stages.join(', ')}, with all above` : false],
    ['Inputs', inputs.length > 0 && [inputs.slice(0, MOST_INPUTS), rest]],
    ['Written', `${utc(new Date().toISOString())}, by affinage ${RELEASE}`],
  ];
  return html`<dl class="identity">${entries.map(([term, value]) => value && html`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`;
}

function failures({ stages, context }: PipelineStatus): Content {
  const { run, folder } = context;
  const current = stages.flatMap(({ name, failure }) => (failure ? { stage: name, ...failure } : []));
  // The status of an earlier run has only the stages that finished, so its record names the others.
  const recorded = (context.isEarlier && run?.failures?.map((failure) => ({ ...failure, run }))) || [];
  const cards = [...current, ...recorded].slice(0, MOST_FAILURES).map(({ stage, message, run }) => {
    const lines = message.split('\n').filter((line) => !/^\s+at /.test(line));
    return html`<div class="card failure"><p><b>${stage} failed</b> <small>in the run ${runName(run)}</small></p>
      <pre>${publicMessage(lines.slice(0, MOST_MESSAGE_LINES).join('\n'), folder)}</pre></div>`;
  });
  return cards.length > 0 && html`<div id="failures">${cards}</div>`;
}

export function header(subject: Subject, status: PipelineStatus): Html {
  const { stages, missingVariables } = status;
  const done = stages.filter(({ result }) => result).length;
  const facts = [
    [`${formatCount(done)} of ${formatCount(stages.length)}`, 'stages done'],
    [formatDuration(secondsOf(stages)), 'of task time'],
    [formatBytes(sizeOf(stages)), 'of results'],
  ];
  return html`<header class="top"><div><p class="brand">affinage report</p><h1>${subject.name}</h1></div>
    <ul class="facts">${facts.map(([value, meaning]) => html`<li><b>${value}</b> ${meaning}</li>`)}</ul></header>
    ${identity(subject, status)}${failures(status)}
    ${missingVariables.map((missing) => html`<p class="card missing">${askFor(missing)}</p>`)}`;
}
