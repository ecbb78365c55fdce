import { basename } from 'node:path';
import type { Field } from 'apache-arrow';
import { z } from 'zod';
import { choice, destination } from '../../engine/pipeline/params.js';
import { defineStage, type Flow, type GatherPhase } from '../../engine/pipeline/stage.js';
import { digestOf } from '../../engine/task/key.js';
import { allEnded } from '../../lib/algorithms/collections.js';
import { packFields } from '../../lib/arrow/packed-fields.js';
import { joinFields, undescribed } from '../../lib/arrow/widen.js';
import { UsageError } from '../../lib/messages/errors.js';
import { within } from '../../lib/messages/paths.js';
import { MODEL_FILES } from '../../lib/model/folder.js';
import { type Kind, schemas } from '../../schemas/kinds.js';
import { sendByValue } from './by-value.js';
import { datasetCard } from './export/card.js';
import { ExportDestination, placeOf } from './export/destination.js';
import { draft, listedRow, ownedFile } from './export/draft.js';
import { checkModelExport, isModel, MODEL_KINDS } from './export/model/check.js';
import { exportModel } from './export/model/flow.js';
import { copyFile, listModel, readLog, scoreRun } from './export/model/phases.js';
import { type Encoding, list, survey, write, writeCard } from './export/phases.js';
import { planFiles } from './export/plan-files.js';
import {
  CARD_NAME,
  checkStyle,
  extensionOf,
  isTokenFormat,
  MODEL_STYLE,
  partName,
  type Style,
  styleOf,
} from './export/style.js';
import { writeTokens } from './export/tokens.js';
import { fieldsOfAll, requireColumn } from './shard-fields.js';

function firstFile(to: string, others: object, input?: Kind): string[] {
  if (isModel(input)) return [...MODEL_FILES, CARD_NAME].map((name) => within(to, name));
  const style = styleOf({ ...others, to });
  const folder = 'partition-by' in others ? `${others['partition-by']}=value` : '';
  return [style.isOneFile ? to : within(to, folder, partName(0, 1, style))];
}

const params = z.strictObject({
  to: destination(firstFile).describe(
    'A folder, which gets numbered files or a model; or one file, if it ends in .jsonl or .txt, or that and .gz. It may begin with s3://.',
  ),
  format: choice('jsonl', 'parquet', 'text', 'megatron', 'nanotron')
    .optional()
    .describe('By default what `to` ends in, else `jsonl`. The last two are for tokens.'),
  compression: choice('none', 'gzip', 'snappy', 'zstd')
    .optional()
    .describe(
      'For JSON Lines and text, `none` (the default) or `gzip`. For Parquet, `snappy` (the default) or `zstd`.',
    ),
  'partition-by': z
    .string()
    .min(1)
    .optional()
    .describe('A column. Each of its values gets a folder, such as `language=fr`.'),
  card: z
    .boolean()
    .optional()
    .describe('Whether to write a README.md that the Hugging Face hub reads as a card. A model has one by default.'),
});

type Params = z.infer<typeof params>;

/** Sources differ in their columns, so all shards are surveyed before any file is written. */
async function allFields({ input, map, params }: Flow<Params>, { format }: Style): Promise<Field[]> {
  const declared = schemas[input.kind].fields;
  if (format !== 'jsonl' && format !== 'parquet') return declared;
  const { summaries } = await map<object, string>(survey, input.shards, {});
  const fields = joinFields([declared, fieldsOfAll(summaries)]).map(undescribed);
  return fields.filter(({ name }) => name !== params['partition-by']);
}

/** The phase that writes one file, and its parameters. */
function writerFor(
  { input }: Flow<Params>,
  { format, compression }: Style,
  fields: Field[],
): [GatherPhase<never>, object] {
  const { kind, meta } = input;
  if (!isTokenFormat(format)) return [write, { kind, format, compression, columns: packFields(fields) } as Encoding];
  if (kind !== 'tokens') throw new UsageError(`the format ${format} holds tokens, so put a tokenize stage before it`);
  if (meta.highestId === undefined) throw new UsageError('the stages in "from" must all have used the same tokenizer');
  return [writeTokens, { format, highestId: meta.highestId, tokenizer: meta.tokenizerName }];
}

export default defineStage({
  name: 'export',
  version: 2,
  corrections: { 2: 'it wrote empty text where a source lacked a column, and rounded 64-bit integers in lists' },
  summary:
    'Writes documents, tokens or a model for other tools: as JSON Lines, Parquet or text, for Megatron or nanotron, or as a Hugging Face folder.',
  params,
  input: ['documents', 'pages', 'tokens', ...MODEL_KINDS],
  output: 'exported-files',
  phases: { survey, sendByValue, write, writeTokens, writeCard, list, copyFile, readLog, scoreRun, listModel },
  columns({ 'partition-by': by }, input) {
    if (by && input) requireColumn(input, 'partition-by', by);
    return undefined;
  },
  async check(params, run) {
    const isOfModel = isModel(run.from[0].kind);
    if (isOfModel) checkModelExport(params, run.from);
    else checkStyle(params);
    const style = isOfModel ? MODEL_STYLE : styleOf(params);
    if (run.from[0].kind === 'pages' && style.format !== 'jsonl' && style.format !== 'parquet')
      throw new UsageError('pages are HTML, so export them as jsonl or parquet, or put extract first');
    if (!run.isPlan) await (await ExportDestination.open(params.to as string, style, run)).checkBeforeRun();
  },
  async flow(flow) {
    if (isModel(flow.input.kind)) return exportModel(flow);
    const { params, run } = flow;
    const { to } = params;
    const style = styleOf(params);
    const fields = await allFields(flow, style);
    const [phase, encoding] = writerFor(flow, style, fields);
    const planned = await planFiles(flow, to, style, params['partition-by']);

    const found = await ExportDestination.open(to, style, run);
    if (!run.isPlan) found.checkNames(planned.map(([name]) => name));
    const rows = (
      await allEnded(planned.map(([name, shards]) => draft(flow, found, phase, shards, { ...encoding, name })))
    ).flat();
    if (params.card) {
      const facts = {
        title: basename(to),
        extension: extensionOf(style),
        files: rows.map(listedRow),
        fields,
        stages: run.provenance(),
      };
      rows.push(...(await draft(flow, found, writeCard, [], { name: CARD_NAME, text: datasetCard(facts) })));
    }
    // The destination is read anew, since the user may have saved a file there while the drafts were written.
    const current = run.isPlan ? found : await ExportDestination.open(to, style, run);
    if (!run.isPlan) await current.replaceBy(rows.map(ownedFile));

    const { folder, note } = placeOf(to, style);
    const digests = Object.fromEntries(planned.map(([name, group]) => [name, digestOf([encoding, group])]));
    const others = current.otherDataFiles(digests);
    const listing = { folder, rows: rows.map(listedRow) };
    const isCurrent = (count: number): boolean => count === others.length;
    const keyParams = { ...listing, note, files: digests };
    const listed = await flow.gather(list, [], { ...listing, others }, { isCurrent, keyParams });
    return { shards: listed.shards };
  },
});
