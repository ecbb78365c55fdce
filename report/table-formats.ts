import { stringify } from 'csv-stringify/sync';
import { sum } from '../lib/algorithms/collections.js';
import { printable } from '../lib/messages/printable.js';
import { type Html, html } from './html.js';
import type { Cell, Figure, Row, Table } from './table.js';

/** A table as HTML, Markdown, CSV and LaTeX. In each, a label or a text cell stays text. */

const PUBLISHED = "the paper's";

function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ');
}

function labelOf({ label, isPublished }: Row): string {
  return isPublished ? `${PUBLISHED}: ${label}` : label;
}

function intervalOf({ interval, decimals = 2 }: Figure): string | undefined {
  return interval && `[${interval.map((bound) => bound.toFixed(decimals)).join(', ')}]`;
}

interface Markup {
  escape(text: string): string;
  bold(markup: string): string;
  italic(markup: string): string;
  figure(value: string, interval: string): string;
}

/** The header, then each row. */
function marked({ heading, columns, rows }: Table, markup: Markup): string[][] {
  const text = (plain: string): string => markup.escape(oneLine(plain));
  const cellOf = (cell: Cell): string => {
    if (typeof cell !== 'object') return text(cell ?? '');
    const [value, interval] = [cell.isClear ? markup.bold(cell.text) : cell.text, intervalOf(cell)];
    return interval ? markup.figure(value, interval) : value;
  };
  const rowOf = (row: Row): string[] =>
    [text(labelOf(row)), ...row.cells.map(cellOf)].map((cell) =>
      row.isPublished && cell ? markup.italic(cell) : cell,
    );
  return [[heading, ...columns].map(text), ...rows.map(rowOf)];
}

const MARKDOWN: Markup = {
  escape: (text) => text.replace(/[\\`*_[\]<>|&~$!#@]|:(?=\/)|(?<=www)\./g, '\\$&'),
  bold: (markup) => `**${markup}**`,
  italic: (markup) => `_${markup}_`,
  figure: (value, interval) => `${value} ${interval}`,
};

export function markdown(table: Table): string {
  const [header, ...rows] = marked(table, MARKDOWN);
  const lines = [header, header.map((_, at) => (at === 0 ? ':--' : '--:')), ...rows];
  const caption = `**${MARKDOWN.escape(oneLine(table.title))}.** ${MARKDOWN.escape(oneLine(table.note))}`;
  return `${caption}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('')}`;
}

const LATEX_NAMES: Record<string, string> = {
  '\\': 'textbackslash',
  '~': 'textasciitilde',
  '^': 'textasciicircum',
  '<': 'textless',
  '>': 'textgreater',
  '|': 'textbar',
};

const LATEX: Markup = {
  // At the start of a row, a bracket or a star would be read as part of the line break before it.
  escape: (text) =>
    text.replace(/[\\~^<>|#$%&_{}[\]*]/g, (sign) => {
      if (sign in LATEX_NAMES) return `\\${LATEX_NAMES[sign]}{}`;
      return '[]*'.includes(sign) ? `{${sign}}` : `\\${sign}`;
    }),
  bold: (markup) => `\\textbf{${markup}}`,
  italic: (markup) => `\\textit{${markup}}`,
  figure: (value, interval) => `${value} {\\scriptsize ${interval}}`,
};

/** A table of more characters than this across is wider than an article's text. */
const LATEX_LINE_CHARACTERS = 70;

/** Shrinks a wide table to the line if the document has graphicx, and otherwise sets it in small type. */
function fitted(tabular: readonly string[]): string[] {
  return [
    '\\footnotesize\\setlength{\\tabcolsep}{3pt}',
    '\\sbox0{%',
    ...tabular.with(-1, `${tabular.at(-1)}}`),
    '\\ifdim\\wd0>\\linewidth\\ifdefined\\resizebox\\sbox0{\\resizebox{\\linewidth}{!}{\\usebox0}}\\fi\\fi',
    '\\usebox0',
  ];
}

function latex(table: Table): string {
  const [header, ...rows] = marked(table, LATEX).map((cells) => `${cells.join(' & ')} \\\\`);
  const plain = marked(table, MARKDOWN);
  const width = sum(plain[0].keys(), (column) => 2 + Math.max(...plain.map((cells) => cells[column]?.length ?? 0)));
  const tabular = [
    `\\begin{tabular}{l${'r'.repeat(table.columns.length)}}`,
    ...['\\hline', header, '\\hline', ...rows, '\\hline'],
    '\\end{tabular}',
  ];
  // LaTeX numbers its tables itself.
  const title = table.title.replace(/^Table \d+\. /, '');
  return [
    // TeX reads ^^ as the start of any character, a line's end among them.
    ...(table.origin ? [`% ${oneLine(table.origin).replaceAll('^', '')}`] : []),
    '\\begin{table}',
    '\\centering',
    `\\caption{${LATEX.escape(oneLine(`${title}. ${table.note}`))}}`,
    `\\label{tab:${table.name.toLowerCase().replace(/[^a-z\d]+/g, '-')}}`,
    ...(width > LATEX_LINE_CHARACTERS ? fitted(tabular) : tabular),
    '\\end{table}\n',
  ].join('\n');
}

/** Numbers are unrounded, and the bounds of intervals have columns of their own. */
function csv({ heading, columns, units = [], unit, rows }: Table): string {
  const hasInterval = columns.map((_, at) => rows.some(({ cells }) => (cells[at] as Figure | undefined)?.interval));
  const fieldsOf = (cell: Cell, at: number): (string | number | undefined)[] => {
    const fields = typeof cell === 'object' ? [cell.value, ...(cell.interval ?? [])] : [cell];
    return hasInterval[at] ? [fields[0], fields[1], fields[2]] : [fields[0]];
  };
  const names = columns
    .map((name, at) => (units[at] ? `${name} (${units[at]})` : name))
    .flatMap((name, at) => (hasInterval[at] ? [name, `${name} low`, `${name} high`] : [name]));
  const lines = rows.map((row) => [
    row.label,
    row.isPublished ? 'paper' : 'ours',
    ...row.cells.flatMap(fieldsOf),
    ...(unit ? [unit] : []),
  ]);
  // A spreadsheet would run a text that begins like a formula, also after spaces.
  const cast = { string: (text: string) => oneLine(text).trim() };
  return stringify([[heading || 'Row', 'Source', ...names, ...(unit ? ['Unit'] : [])], ...lines], {
    cast,
    quoted_string: true,
    escape_formulas: true,
  });
}

export const FORMATS = [
  { label: 'Markdown', extension: 'md', write: markdown },
  { label: 'CSV', extension: 'csv', write: csv },
  { label: 'LaTeX', extension: 'tex', write: latex },
] as const;

/** A phone has no room for the header, so there each cell shows its column's name. */
function cellHtml(cell: Cell, column: string): Html {
  if (typeof cell !== 'object') return html`<td class="word" data-column="${column}">${cell}</td>`;
  const interval = intervalOf(cell);
  return html`<td data-column="${column}">${cell.isClear ? html`<b>${cell.text}</b>` : cell.text}${interval && html`<small>${interval}</small>`}</td>`;
}

export function tableHtml(table: Table, fileName: string): Html {
  const { title, note, heading, columns, rows, isFolded } = table;
  const rowHtml = ({ label, isPublished, cells }: Row): Html =>
    html`<tr class="${isPublished ? 'published' : 'ours'}"><th scope="row">${isPublished && html`<span class="tag">${PUBLISHED}</span> `}${label}</th>${cells.map((cell, at) => cellHtml(cell, columns[at]))}</tr>`;
  const links = FORMATS.map(({ label, extension, write }) => {
    const content = Buffer.from(write(table)).toString('base64');
    return html`<a download="${fileName}.${extension}" href="data:text/plain;charset=utf-8;base64,${content}">${label}</a> `;
  });
  const body = html`<div class="scroll" tabindex="0"><table>
    <thead><tr>${[heading, ...columns].map((column) => html`<th scope="col">${column}</th>`)}</tr></thead>
    <tbody>${rows.map(rowHtml)}</tbody></table></div><footer><p class="note">${note}</p><p>${links}</p></footer>`;
  return isFolded
    ? html`<details class="card results"><summary>${title}</summary>${body}</details>`
    : html`<article class="card results"><h3>${title}</h3>${body}</article>`;
}
