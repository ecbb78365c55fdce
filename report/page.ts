import type { PipelineStatus, StageOutline } from '../api/status.js';
import { type ComparisonView, comparisons } from './comparisons.js';
import { corpora } from './corpora.js';
import { type Drawing, lossCurves, scoreCurves, trainingTable } from './curves.js';
import { CUTS_NOTE } from './cuts.js';
import { dataTables } from './data-tables.js';
import { funnelAndCuts } from './funnel.js';
import { graph } from './graph.js';
import { header, originOf, type Subject } from './header.js';
import { type Content, Html, html } from './html.js';
import { scoreTables } from './score-tables.js';
import { CHART_STYLE, PAGE_STYLE } from './style.js';
import { FORMATS, tableHtml } from './table-formats.js';
import { tuningCurves } from './tuning-curves.js';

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

function figure({ svg, note }: Drawing): Html {
  return html`<figure class="card">${svg}${note && html`<figcaption class="note">${note}</figcaption>`}</figure>`;
}

function cards(drawings: readonly Drawing[]): Content {
  return drawings.length > 0 && html`<div class="cards">${drawings.map(figure)}</div>`;
}

function verdictsHtml({ table, charts, sentences }: ComparisonView): Content {
  const list = sentences.map((sentence) => html`<p>${sentence}</p>`);
  return [list, cards(charts), tableHtml(table, fileNameOf(table.name))];
}

/** `nodes` are all the stages of the pipeline, of which `status` may show only some. */
export async function reportOn(
  subject: Subject,
  status: PipelineStatus,
  nodes: readonly StageOutline[],
): Promise<Report> {
  const origin = originOf(subject, status);
  const [results, logs] = [[...dataTables(status), ...scoreTables(status)], [trainingTable(status)]].map((tables) =>
    tables.filter(({ rows }) => rows.length > 0).map((table) => ({ ...table, origin })),
  );
  const [resultsHtml, logsHtml] = [results, logs].map((tables) =>
    tables.map((table) => tableHtml(table, fileNameOf(table.name))),
  );
  const [losses, scores, tuning] = [lossCurves(status), scoreCurves(status), tuningCurves(status)];
  const isSingle = losses.length === 1 && !logs[0].isFolded;
  const training = isSingle
    ? html`<div class="single">${figure(losses[0])}${logsHtml}</div>`
    : [cards(losses), logsHtml];
  const moreTuning =
    tuning.left > 0 && html`<p class="note">Name a stage in the command to see one of the ${tuning.left} others.</p>`;
  const { funnel, cuts } = await funnelAndCuts(status, nodes);
  const verdicts = comparisons(status).map((view) => ({ ...view, table: { ...view.table, origin } }));
  const sections = Object.entries({
    Verdicts: verdicts.length > 0 && verdicts.map(verdictsHtml),
    Funnel: funnel,
    Cuts: cuts.length > 0 && [CUTS_NOTE, cuts],
    Corpora: await corpora(status),
    Training: logs.length > 0 && training,
    Tuning: tuning.curves.length > 0 && [cards(tuning.curves), moreTuning],
    Checkpoints: cards(scores),
    Tables: results.length > 0 && resultsHtml,
    Graph: graph(status),
  }).filter(([, content]) => content);
  const links = sections.map(([title]) => html`<a href="#${title.toLowerCase()}">${title}</a>`);
  const page = html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,"><title>${subject.name}: affinage report</title>
    <style>${new Html(CHART_STYLE + PAGE_STYLE)}</style></head>
    <body>${header(subject, status)}<nav>${links}</nav><main>
    ${sections.map(([title, content]) => html`<section id="${title.toLowerCase()}"><h2>${title}</h2>${content}</section>`)}
    </main></body></html>\n`;

  const files = new Map<string, string>();
  for (const table of [...verdicts.map(({ table }) => table), ...results, ...logs])
    for (const { extension, write } of FORMATS) files.set(`${fileNameOf(table.name)}.${extension}`, write(table));
  for (const { name, svg } of [...verdicts.flatMap(({ charts }) => charts), ...losses, ...tuning.curves, ...scores])
    files.set(`${fileNameOf(name)}.svg`, svg.markup.replace('</svg>', `<style>${CHART_STYLE}</style></svg>\n`));
  return { page: page.markup, files };
}
