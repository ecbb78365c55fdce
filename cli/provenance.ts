import type { PipelineOptions } from '../api/open.js';
import { finishedStage } from '../api/results.js';
import { provenanceOf, type StageProvenance } from '../engine/lineage/provenance.js';
import type { Counts } from '../engine/store/record.js';
import { codeSpan, tableRow } from '../lib/formats/markdown.js';
import { formatBytes, formatCount, plural } from '../lib/messages/units.js';
import { RELEASE } from '../lib/system/release.js';
import { print } from './terminal.js';

function countsLine(title: string, counts: Counts): string | false {
  const listed = Object.entries(counts).map(([name, amount]) => `${codeSpan(name)} ${formatCount(amount)}`);
  return listed.length > 0 && `${title}: ${listed.join(', ')}`;
}

function inputLine({ parameter, name, folder, manifest }: StageProvenance['inputs'][number]): string {
  const forgotten = manifest ? '' : ', of which the store had kept no account when it was migrated';
  return `Input ${codeSpan(parameter)}: ${codeSpan(name)}${folder ? `, its folder ${codeSpan(folder)}` : ''}${forgotten}`;
}

function sourcesTable({ sources }: StageProvenance): string[] {
  const rows = sources.map(({ parameter, name, sha256, size, version }) => {
    const cells = [
      parameter && codeSpan(parameter),
      name ? codeSpan(name) : 'name not recorded',
      size,
      sha256 ?? (version ? `not recorded (version ${version})` : 'not recorded'),
    ];
    return tableRow(cells);
  });
  return rows.length > 0 ? ['', '| Parameter | File | Bytes | SHA-256 |', '|---|---|--:|---|', ...rows] : [];
}

function section(stage: StageProvenance): string {
  const parameters = Object.entries(stage.parameters).map(([name, value]) => `${codeSpan(name)} = ${codeSpan(value)}`);
  const facts = [
    `Kind: ${codeSpan(stage.use)}, version ${stage.version}`,
    stage.affinage.length > 0 && `Run by affinage ${stage.affinage.join(' and ')}`,
    stage.code && `SHA-256 of its file: ${stage.code}`,
    stage.imports && `Digest of its imports: ${stage.imports}`,
    stage.trial !== undefined && 'A trial, on the first shards of each source',
    ...stage.inputs.map(inputLine),
    parameters.length > 0 && `Parameters: ${parameters.join(', ')}`,
    `Took ${plural(stage.rows_in, 'row')} and gave ${formatCount(stage.rows)}, in ${formatBytes(stage.size)}`,
    countsLine('Dropped', stage.dropped),
    ...Object.entries(stage.counts).map(([group, counts]) => countsLine(`Counted under ${codeSpan(group)}`, counts)),
  ];
  return [
    `## ${codeSpan(stage.name)}`,
    '',
    ...facts.flatMap((fact) => (fact ? `- ${fact}` : [])),
    ...sourcesTable(stage),
  ].join('\n');
}

export async function provenance(
  file: string,
  wanted: string,
  options: PipelineOptions & { json?: boolean },
): Promise<void> {
  const { store, name, manifest, run } = await finishedStage(file, wanted, options);
  const stages = provenanceOf(store, name, manifest.id);
  if (options.json) return print(JSON.stringify({ stage: name, run: run?.id, affinage: RELEASE, stages }));
  const introduction = `Each stage comes after those that it read. This account was written by affinage ${RELEASE}.`;
  print([`# What made ${codeSpan(name)}`, introduction, ...stages.map(section)].join('\n\n'));
}
