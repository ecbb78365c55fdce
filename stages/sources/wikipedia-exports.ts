import { readFile } from 'node:fs/promises';
import type { Flow, Task } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import {
  checksumsUrl,
  exportDate,
  isComplete,
  listedDumps,
  newestExport,
  type WikiExport,
  wikiFolder,
} from '../../lib/formats/mediawiki/exports.js';
import { askInTurn } from '../../lib/io/download-limit.js';
import { DataError } from '../../lib/messages/errors.js';
import { publicUrl } from '../../lib/messages/secrets.js';

/** How the `wikipedia` stage finds the files of one of Wikimedia's monthly exports. */

const ANSWER_MS = 20_000;

type Answer = { date?: string; failure?: string };

/** Its record is the server's last answer, for a plan and for a run that cannot reach the server. */
export function keepNewest(_: unknown, task: Task<Answer>): void {
  const { date, failure = 'the server was not asked for its newest export' } = task.params;
  if (date === undefined) throw new DataError(failure);
  task.summarise(date);
}

async function askNewest(folder: string): Promise<Answer> {
  try {
    return { date: await newestExport(folder, AbortSignal.timeout(ANSWER_MS)) };
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    return { failure: error.message };
  }
}

async function newestDate(flow: Flow<unknown>, folder: string): Promise<string> {
  const answer = flow.run.isPlan ? {} : await askInTurn(folder, flow.run.downloadsAtOnce, () => askNewest(folder));
  const isCurrent = (date: string): boolean => date === (answer.date ?? date);
  const keyParams = { folder: publicUrl(folder) };
  const [date] = (await flow.gather(keepNewest, [], answer, { keyParams, isCurrent })).summaries;
  if (answer.failure)
    flow.run.note(`going on with the export of ${date}, since no newer one could be found: ${answer.failure}`);
  return date;
}

async function checkServed(flow: Flow<unknown>, folder: string, date: string): Promise<void> {
  if (flow.run.isPlan || flow.hasDownloaded(checksumsUrl(folder, date)) || (await isComplete(folder, date))) return;
  const newest = await newestExport(folder);
  throw new DataError(
    `${publicUrl(folder)}: there is no complete export of ${date}. Wikimedia removes old months, and the newest is ` +
      `${newest}. Give that as "date", or your own copy as "files".`,
  );
}

export async function exportFiles(flow: Flow<unknown>, wanted: WikiExport): Promise<Source[]> {
  const folder = wikiFolder(wanted);
  let date = exportDate(wanted.date) as string;
  if (date === 'latest') date = await flow.pin(`${publicUrl(folder)}latest`, () => newestDate(flow, folder));
  else await askInTurn(folder, flow.run.downloadsAtOnce, () => checkServed(flow, folder, date));
  const url = checksumsUrl(folder, date);
  const { path } = await flow.file(url);
  return listedDumps(await readFile(path, 'utf8'), url).map((dump) => flow.remote(dump));
}
