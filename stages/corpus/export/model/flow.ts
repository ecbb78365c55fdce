import { basename } from 'node:path';
import type { Flow } from '../../../../engine/pipeline/stage.js';
import type { Result } from '../../../../engine/task/values.js';
import { allEnded } from '../../../../lib/algorithms/collections.js';
import { UsageError } from '../../../../lib/messages/errors.js';
import { MODEL_FILES } from '../../../../lib/model/folder.js';
import { ExportDestination } from '../destination.js';
import { draft, listedRow, ownedFile } from '../draft.js';
import { writeCard } from '../phases.js';
import { CARD_NAME, MODEL_STYLE } from '../style.js';
import { modelCard } from './card.js';
import { factsOf } from './facts.js';
import { copyFile, listModel } from './phases.js';

/** Only the model's own files are taken, since a stage's folder also has kept steps and a dataset's sentences. */
export async function exportModel(flow: Flow<{ to: string; card?: boolean }>): Promise<Partial<Result>> {
  const { params, input, run } = flow;
  const { to, card = true } = params;
  const missing = MODEL_FILES.find((name) => !input.files[name]);
  if (missing) throw new UsageError(`"${run.from[0].name}" has no ${missing}, so there is no model to export`);

  const found = await ExportDestination.open(to, MODEL_STYLE, run);
  if (!run.isPlan) found.checkNames(card ? [...MODEL_FILES, CARD_NAME] : MODEL_FILES);
  const text = card && modelCard(basename(to), await factsOf(flow));
  const drafts = MODEL_FILES.map((name) => draft(flow, found, copyFile, [], { name, file: input.files[name] }));
  if (text) drafts.push(draft(flow, found, writeCard, [], { name: CARD_NAME, text }));
  const rows = (await allEnded(drafts)).flat();
  // The destination is read anew, since the user may have saved a file there while the drafts were written.
  if (!run.isPlan) await (await ExportDestination.open(to, MODEL_STYLE, run)).replaceBy(rows.map(ownedFile));
  return { shards: (await flow.gather(listModel, [], { rows: rows.map(listedRow) })).shards };
}
