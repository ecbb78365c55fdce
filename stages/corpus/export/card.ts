import { dirname } from 'node:path';
import type { Field } from 'apache-arrow';
import type { StageProvenance } from '../../../engine/lineage/provenance.js';
import { sum } from '../../../lib/algorithms/collections.js';
import { isJsonField } from '../../../lib/arrow/json-text.js';
import { codeSpan } from '../../../lib/formats/markdown.js';
import { formatBytes, plural } from '../../../lib/messages/units.js';
import { frontMatterOf, provenanceSections, table } from './card-parts.js';
import type { FileRow } from './phases.js';

/** The README.md of an export, which the Hugging Face hub and the library `datasets` read as a dataset card. */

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
  return frontMatterOf({ pretty_name: title, tags: ['affinage'], size_categories, configs });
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
    ...provenanceSections(stages),
  ].join('\n\n')}\n`;
}
