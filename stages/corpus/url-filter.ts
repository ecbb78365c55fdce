import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { sharedFiles } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { filterDocuments } from '../../engine/task/filter.js';
import type { HashSet } from '../../lib/algorithms/hash-set.js';
import { stringAt, textColumn } from '../../lib/arrow/columns.js';
import { addressOf } from '../../lib/text/urls/address.js';
import { findListed, loadList } from '../../lib/text/urls/blocklist.js';
import type { ListKind } from '../../lib/text/urls/entries.js';

const params = z
  .strictObject({
    domains: sharedFiles().optional().describe('Lists of domains to drop, each with its subdomains.'),
    urls: sharedFiles().optional().describe('Lists of URLs to drop, each with the paths below it.'),
    words: sharedFiles().optional().describe('Lists of words or phrases. A URL that holds one is dropped.'),
    'allow-none': z.boolean().optional().describe('Whether it may be given no list, and then keeps every row.'),
  })
  .refine(
    (given) => given.domains ?? given.urls ?? given.words ?? given['allow-none'],
    'give at least one of "domains", "urls" and "words"',
  );
type Params = z.infer<typeof params>;

async function listsOf(kind: ListKind, task: Task<Params>): Promise<HashSet[]> {
  const sets: HashSet[] = [];
  const files = task.params[kind] ?? [];
  for (const [at, file] of files.entries()) {
    const set = await loadList(file, kind);
    // A warning is cached under the file's content, so a name in it could be that of an earlier, equal file.
    const which = files.length > 1 ? `list ${at + 1} of the ${files.length}` : 'the list';
    if (set.size === 0) task.warn(`${which} in "${kind}" has no entry`);
    sets.push(set);
  }
  return sets;
}

async function map(batch: RecordBatch, task: Task<Params>): Promise<RecordBatch> {
  const blocklist = {
    domains: await listsOf('domains', task),
    urls: await listsOf('urls', task),
    words: await listsOf('words', task),
  };
  const urls = textColumn(batch, 'url');
  return filterDocuments(batch, task, (row) => {
    const address = addressOf(stringAt(urls, row));
    if (!address) task.count('rows kept unchecked', 'no-url');
    return address && findListed(blocklist, address);
  });
}

export default defineStage<Params>({
  name: 'url-filter',
  version: 1,
  summary: 'Drops the pages or documents whose URL is on one of your lists.',
  params,
  input: ['pages', 'documents'],
  output: (kind) => kind,
  columns: (_, input) => input,
  reasons: {
    domain: 'its host is a listed domain, or lies under one',
    url: 'its URL is listed, or lies below a listed one',
    word: 'its URL holds a listed word',
  },
  phases: { map },
});
