import type { PipelineStatus, StageOutline } from '../api/status.js';
import { askFor } from '../engine/pipeline/located.js';
import { formatBytes, formatCount, formatDuration } from '../lib/messages/units.js';
import { corpora } from './corpora.js';
import { type Drawing, lossCurves, scoreCurves, trainingTable } from './curves.js';
import { dataTables } from './data-tables.js';
import { funnel } from './funnel.js';
import { graph, secondsOf, sizeOf } from './graph.js';
import { type Content, Html, html } from './html.js';
import { scoreTables } from './score-tables.js';
import { CHART_STYLE, PAGE_STYLE } from './style.js';
import { FORMATS, tableHtml } from './table-formats.js';

/** The page has no script. Even if some text got past `html`, this would let it neither run nor fetch anything. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

export interface Report {
  readonly page: string;
  /** Each table in each format, and each curve, by file name. */
  readonly files: ReadonlyMap<string, string>;
}

function fileNameOf(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}_+]+/gu, '-');
}

function cards(drawings: readonly Drawing[]): Content {
  return (
    drawings.length > 0 &&
    html`<div class="cards">${drawings.map(({ svg }) => html`<div class="card">${svg}</div>`)}</div>`
  );
}

function header(name: string, { stages, missingVariables }: PipelineStatus, links: Content): Html {
  const done = stages.filter(({ result }) => result).length;
  const facts = [
    [`${formatCount(done)} of ${formatCount(stages.length)}`, 'stages done'],
    [formatDuration(secondsOf(stages)), 'of task time'],
    [formatBytes(sizeOf(stages)), 'of results'],
  ];
  return html`<header class="top"><div><p class="brand">affinage report</p><h1>${name}</h1></div>
    <ul class="facts">${facts.map(([value, meaning]) => html`<li><b>${value}</b> ${meaning}</li>`)}</ul></header>
    ${missingVariables.map((missing) => html`<p class="card missing">${askFor(missing)}</p>`)}<nav>${links}</nav>`;
}

/** `nodes` are all the stages of the pipeline, of which `status` may show only some. */
export async function reportOn(name: string, status: PipelineStatus, nodes: readonly StageOutline[]): Promise<Report> {
  const [results, logs] = [[...dataTables(status), ...scoreTables(status)], [trainingTable(status)]].map((tables) =>
    tables.filter(({ rows }) => rows.length > 0),
  );
  const [resultsHtml, logsHtml] = [results, logs].map((tables) =>
    tables.map((table) => tableHtml(table, fileNameOf(table.name))),
  );
  const [losses, scores] = [lossCurves(status), scoreCurves(status)];
  const isSingle = losses.length === 1 && !logs[0].isFolded;
  const training = isSingle
    ? html`<div class="single"><div class="card">${losses[0].svg}</div>${logsHtml}</div>`
    : [cards(losses), logsHtml];
  const sections = Object.entries({
    Funnel: await funnel(status, nodes),
    Corpora: await corpora(status),
    Training: logs.length > 0 && training,
    Checkpoints: cards(scores),
    Tables: results.length > 0 && resultsHtml,
    Graph: graph(status),
  }).filter(([, content]) => content);
  const links = sections.map(([title]) => html`<a href="#${title.toLowerCase()}">${title}</a>`);
  const page = html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,"><title>${name}: affinage report</title>
    <style>${new Html(CHART_STYLE + PAGE_STYLE)}</style></head>
    <body>${header(name, status, links)}<main>
    ${sections.map(([title, content]) => html`<section id="${title.toLowerCase()}"><h2>${title}</h2>${content}</section>`)}
    </main></body></html>\n`;

  const files = new Map<string, string>();
  for (const table of [...results, ...logs])
    for (const { extension, write } of FORMATS) files.set(`${fileNameOf(table.name)}.${extension}`, write(table));
  for (const { name, svg } of [...losses, ...scores])
    files.set(`${fileNameOf(name)}.svg`, svg.markup.replace('</svg>', `<style>${CHART_STYLE}</style></svg>\n`));
  return { page: page.markup, files };
}
