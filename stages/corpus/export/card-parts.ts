import { basename } from 'node:path';
import { stringify } from 'yaml';
import type { StageProvenance } from '../../../engine/lineage/provenance.js';
import type { Counts } from '../../../engine/store/record.js';
import { codeSpan, tableRow } from '../../../lib/formats/markdown.js';
import { formatCount, plural } from '../../../lib/messages/units.js';

/** What the card of a dataset and that of a model have in common. */

const MOST_LISTED_SOURCES = 100;
/** Their rows are pieces, logs or predictions, so fewer rows out than in would wrongly read as a loss. */
const MAKING_OTHER_ROWS = ['train-tokenizer', 'train-ngram', 'train', 'pretrained', 'fine-tune'];

export function frontMatterOf(fields: object): string {
  // Quotation marks keep a language such as "no" from being read as a boolean.
  const options = { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', lineWidth: 0 } as const;
  return `---\n${stringify(fields, options)}---`;
}

export function table(header: readonly string[], rows: readonly (readonly (string | number | undefined)[])[]): string {
  return [header, header.map(() => '---'), ...rows].map(tableRow).join('\n');
}

function listOf(counts: Counts = {}): string {
  return Object.entries(counts)
    .map(([reason, amount]) => `${codeSpan(reason)} ${formatCount(amount)}`)
    .join(', ');
}

/** A card is published, so a file outside the project is shown by its name alone. */
export function publicName(name: string): string {
  return /^(\.\.)?\//.test(name) ? basename(name) : name;
}

function recipe(stages: readonly StageProvenance[]): string {
  const rows = stages.map(({ name, use, version, inputs, parameters }) => [
    codeSpan(name),
    `${codeSpan(use)}, version ${version}`,
    inputs
      .map((input) => codeSpan([input.name, input.folder?.replace(/^step-(?=\d+$)/, '')].filter(Boolean).join('@')))
      .join(', '),
    Object.entries(parameters)
      .filter(([parameter]) => parameter !== 'revision' || parameters.hub)
      .map(
        ([parameter, value]) =>
          `${codeSpan(parameter)} = ${codeSpan(typeof value === 'string' ? publicName(value) : value)}`,
      )
      .join(', '),
  ]);
  return table(['Stage', 'Kind', 'Reads', 'Parameters'], rows);
}

function removals(stages: readonly StageProvenance[]): string {
  const rows = stages
    .filter(({ use }) => !MAKING_OTHER_ROWS.includes(use))
    .map(({ name, rows_in, rows, dropped, counts }) => [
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

export function provenanceSections(stages: readonly StageProvenance[]): string[] {
  return [
    ...['## Recipe', recipe(stages)],
    ...['## What each stage removed', removals(stages)],
    ...['## Sources', sources(stages)],
  ];
}
