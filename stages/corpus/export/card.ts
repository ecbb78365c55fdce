import { basename, dirname } from 'node:path';
import type { Field } from 'apache-arrow';
import { stringify } from 'yaml';
import type { StageProvenance } from '../../../engine/lineage/provenance.js';
import type { Counts } from '../../../engine/store/record.js';
import { sum } from '../../../lib/algorithms/collections.js';
import { isJsonField } from '../../../lib/arrow/json-text.js';
import { codeSpan, tableRow } from '../../../lib/formats/markdown.js';
import { formatBytes, formatCount, plural } from '../../../lib/messages/units.js';
import type { FileRow } from './phases.js';

/** The README.md of an export, which the Hugging Face hub and the library `datasets` read as a dataset card. */

const MOST_LISTED_SOURCES = 100;
/** The hub's own classes, each ten times the one before. */
const SIZE_BOUNDS = ['1K', '10K', '100K', '1M', '10M', '100M', '1B', '10B', '100B', '1T'];

export interface CardFacts {
  readonly title: string;
  readonly extension: string;
  readonly files: readonly FileRow[];
  readonly fields: readonly Field[];
  readonly stages: readonly StageProvenance[];
}

function sizeCategory(rows: number): string {
  const at = Math.max(0, String(rows).length - 3);
  return at === 0 ? 'n<1K' : `${SIZE_BOUNDS[at - 1]}<n<${SIZE_BOUNDS[at]}`;
}

/** A partitioned export has a configuration for each folder, beside the default one that holds them all. */
function frontMatter({ title, extension, files }: CardFacts): string {
  const folders = [...new Set(files.map(({ file }) => dirname(file)))].filter((folder) => folder !== '.');
  const config = (name: string, folder: string): object => ({
    config_name: name,
    data_files: [{ split: 'train', path: `${folder}part-*${extension}` }],
  });
  const configs = [
    config('default', folders.length > 0 ? '*/' : ''),
    ...folders.map((folder) => {
      const value = folder.slice(folder.indexOf('=') + 1);
      return config(['', 'default'].includes(value) ? folder : value, `${folder}/`);
    }),
  ];
  const size_categories = [sizeCategory(sum(files, ({ rows }) => rows))];
  // Quotation marks keep a language such as "no" from being read as a boolean.
  const options = { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', lineWidth: 0 } as const;
  return `---\n${stringify({ pretty_name: title, tags: ['affinage'], size_categories, configs }, options)}---`;
}

function table(header: readonly string[], rows: readonly (readonly (string | number | undefined)[])[]): string {
  return [header, header.map(() => '---'), ...rows].map(tableRow).join('\n');
}

function listOf(counts: Counts = {}): string {
  return Object.entries(counts)
    .map(([reason, amount]) => `${codeSpan(reason)} ${formatCount(amount)}`)
    .join(', ');
}

/** A card is published, so a file outside the project is shown by its name alone. */
function publicName(name: string): string {
  return /^(\.\.)?\//.test(name) ? basename(name) : name;
}

function recipe(stages: readonly StageProvenance[]): string {
  const rows = stages.map(({ name, use, version, inputs, parameters }) => [
    codeSpan(name),
    `${codeSpan(use)}, version ${version}`,
    inputs.map((input) => codeSpan([input.name, input.folder].filter(Boolean).join('@'))).join(', '),
    Object.entries(parameters)
      .map(
        ([parameter, value]) =>
          `${codeSpan(parameter)} = ${codeSpan(typeof value === 'string' ? publicName(value) : value)}`,
      )
      .join(', '),
  ]);
  return table(['Stage', 'Kind', 'Reads', 'Parameters'], rows);
}

function removals(stages: readonly StageProvenance[]): string {
  const rows = stages.map(({ name, rows_in, rows, dropped, counts }) => [
    codeSpan(name),
    formatCount(rows_in),
    formatCount(rows),
    listOf(dropped),
    listOf(counts['lines removed']),
  ]);
  return table(['Stage', 'Rows in', 'Rows out', 'Rows dropped', 'Lines removed'], rows);
}

function sources(stages: readonly StageProvenance[]): string {
  const all = stages.flatMap((stage) => stage.sources.map((source) => ({ stage: stage.name, ...source })));
  const rows = all
    .slice(0, MOST_LISTED_SOURCES)
    .map(({ stage, name, size, sha256 }) => [codeSpan(stage), name && codeSpan(publicName(name)), size, sha256]);
  const rest = all.length > rows.length ? `\n\nThese are the first of ${plural(all.length, 'file')}.` : '';
  return table(['Stage', 'File', 'Bytes', 'SHA-256'], rows) + rest;
}

export function datasetCard(facts: CardFacts): string {
  const { title, files, fields, stages } = facts;
  const [rows, size] = [sum(files, (file) => file.rows), sum(files, (file) => file.size)];
  const columns = fields.map((field) => [
    codeSpan(field.name),
    isJsonField(field) ? 'JSON, as text' : codeSpan(String(field.type)),
  ]);
  return `${[
    frontMatter(facts),
    `# ${codeSpan(title)}`,
    `This dataset has ${plural(rows, 'row')} in ${plural(files.length, 'file')}, ${formatBytes(size)} in all. It was made with affinage.`,
    ...['## Columns', table(['Column', 'Type'], columns)],
    ...['## Recipe', recipe(stages)],
    ...['## What each stage removed', removals(stages)],
    ...['## Sources', sources(stages)],
  ].join('\n\n')}\n`;
}
