import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../lib/algorithms/random.js';
import type { Project } from './project.js';
import { wetFile } from './wet.js';

const WORDS = (
  'le la les un une des du contrat travail salarié employeur durée congé convention collective entreprise accord ' +
  'doit peut être est sont dans pour avec selon après pendant rémunération licenciement formation période essai'
).split(' ');

/** Pages of French words in random order. About one line in five is one of a few that many pages share. */
export function pages(seed: number, count: number) {
  const random = new Random(seed);
  const lineFrom = (words: Random) =>
    Array.from({ length: 18 + words.below(20) }, () => WORDS[words.below(WORDS.length)]).join(' ');
  const line = () => lineFrom(random.below(5) === 0 ? new Random(0, random.below(8)) : random);
  return Array.from({ length: count }, () => Array.from({ length: 1 + random.below(5) }, line).join('\n'));
}

/** `crawl/0.wet` and so on. */
export function crawlFiles(files: number, pagesEach: number) {
  return Object.fromEntries(
    Array.from({ length: files }, (_, file) => [`crawl/${file}.wet`, wetFile(`f${file}`, pages(file + 1, pagesEach))]),
  );
}

/** A user's stage that drops pages under `min` bytes. It loads faster than a language detector. */
export const LENGTH_FILTER = `
import { filterDocuments, z } from '${new URL('../../dist/api/index.js', import.meta.url)}';
export default {
  name: 'length-filter',
  params: z.strictObject({ min: z.number().default(200) }),
  input: 'documents',
  output: 'documents',
  phases: {
    map: (batch, task) =>
      filterDocuments(batch, task, (row) => (batch.getChild('text').get(row).length < task.params.min ? 'short' : undefined)),
  },
};`;

/** The hash of every file in a stage's folder, by name. */
export async function folderHashes(project: Project, stage: string, ...args: string[]) {
  const folder = await project.path(stage, ...args);
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.includes('.'))
    .sort();
  return Object.fromEntries(
    names.map((name) => [
      name,
      createHash('sha256')
        .update(readFileSync(join(folder, name)))
        .digest('hex'),
    ]),
  );
}

/** How many tasks ran in each stage that ran any. */
export function ran(stages: Record<string, { ran: number }>) {
  return Object.fromEntries(
    Object.entries(stages).flatMap(([name, stage]) => (stage.ran > 0 ? [[name, stage.ran]] : [])),
  );
}

/** Where the store keeps a shard of a stage. */
export async function objectOf(project: Project, stage: string, index: number) {
  const { sha256 } = JSON.parse(readFileSync(join(await project.path(stage), '_manifest.json'), 'utf8')).shards[index];
  return project.at(`artifacts/objects/${sha256.slice(0, 2)}/${sha256}.parquet`);
}

/** From WET files to training shards. */
export const CORPUS_STAGES = {
  crawl: { use: 'crawl-sample', files: 'crawl/*.wet' },
  long: { use: './length-filter.js', from: 'crawl' },
  unique: { use: 'dedup', from: 'long' },
  part: { use: 'sample', from: 'unique', size: '40kB' },
  full: { use: 'compact', from: 'part' },
  vocab: { use: 'train-tokenizer', from: 'full', pieces: 60 },
  tokens: { use: 'tokenize', from: 'unique', tokenizer: 'vocab' },
  table1: { use: 'stats', from: 'tokens' },
  packed: { use: 'pack', from: 'tokens', length: 64, validation: 0.1 },
  masked: { use: 'mask', from: 'packed' },
  shards: { use: 'shard', from: 'masked' },
};

export const USER_FILES = { 'length-filter.js': LENGTH_FILTER, 'package.json': '{ "type": "module" }' };
