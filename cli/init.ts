import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import glob from 'fast-glob';
import { isFile } from '../engine/pipeline/recipes.js';
import { entryAt } from '../engine/store/ownership/destination.js';
import { localPath } from '../engine/store/ownership/locations.js';
import { groupBy } from '../lib/algorithms/collections.js';
import { UsageError } from '../lib/messages/errors.js';
import { isRemote, shownPath } from '../lib/messages/paths.js';
import { withoutSecrets } from '../lib/messages/secrets.js';
import { formatCount, plural } from '../lib/messages/units.js';
import languageFilter, { checkLanguages } from '../stages/corpus/language-filter.js';
import { patternsOf, seenFrom } from './init/patterns.js';
import { type Selection, select } from './init/selection.js';
import { starterPipeline } from './init/starter.js';
import { print } from './terminal.js';

const SCHEMA = fileURLToPath(new URL('../pipeline.schema.json', import.meta.url));
const MOST_LISTED_FILES = 5;

interface Options {
  readonly language: string;
  readonly detector?: string;
  readonly output: string;
}

/** A name for the export that nothing in the folder has, and that no pipeline there is going to write to. */
function freeDestination(output: string): string {
  const folder = dirname(output);
  const pipelines = glob
    .sync('*.{yaml,yml}', { cwd: folder, absolute: true })
    .map((file) => readFileSync(file, 'utf8'));
  for (let number = 1; ; number++) {
    const name = number === 1 ? 'corpus' : `corpus-${number}`;
    const written = new RegExp(`\\bto"?: *["']?(\\./)?${name}(?![\\w.-])`);
    const isTaken = name === basename(output) || pipelines.some((text) => written.test(text));
    if (!isTaken && !entryAt(join(folder, name))) return name;
  }
}

function asYaml(value: string | string[]): string {
  return JSON.stringify(value).replaceAll('${', () => '$${');
}

/** Refuses now what the first run would. */
async function checkLanguage({ language, detector }: Options): Promise<string[]> {
  const { data } = languageFilter.params.safeParse({ language });
  if (!data) throw new UsageError('--language expects a code such as es, or several, as in es,ca');
  if (detector && isRemote(detector)) return data.language;
  if (detector && !isFile(localPath(detector, '--detector'))) throw new UsageError(`there is no file ${detector}`);
  const model = detector ? { model: { path: detector, name: detector, size: 0, sha256: '' } } : {};
  checkLanguages({ language: data.language, ...model });
  return data.language;
}

function listed(files: readonly string[]): string {
  const names = files
    .slice(0, MOST_LISTED_FILES)
    .map((file) => (isRemote(file) ? withoutSecrets(file) : shownPath(file)));
  return (
    names.join(', ') + (files.length > names.length ? ` and ${formatCount(files.length - names.length)} more` : '')
  );
}

function describe({ files, left, document, textColumn }: Selection): void {
  print(`  Taken: ${listed(files)}`);
  for (const [reason, group] of groupBy(left.keys(), (file) => left.get(file)))
    print(`  Left out (${reason}): ${listed(group)}`);
  if (document) print(`  Each ${document} of text is one document.`);
  if (textColumn) print(`  The text is read from the column "${textColumn}".`);
}

export async function init(given: string[], options: Options): Promise<void> {
  const output = localPath(options.output, '--output');
  const folder = dirname(output);
  if (entryAt(output)) throw new UsageError(`${shownPath(output)} exists. Name another file with --output.`);
  const selection = await select(given);
  const { files, reader, document, textColumn } = selection;
  const languages = await checkLanguage(options);

  const patterns = patternsOf(selection, folder);
  const { detector } = options;
  const schema = relative(folder, SCHEMA);
  const to = freeDestination(output);
  const text = starterPipeline({
    to,
    reader,
    document,
    textColumn: textColumn && asYaml(textColumn),
    schema: schema.startsWith('..') ? pathToFileURL(SCHEMA).href : `./${schema}`,
    files: asYaml(patterns.length === 1 ? patterns[0] : patterns),
    language: asYaml(languages.length === 1 ? languages[0] : languages),
    detector: detector ? asYaml(isRemote(detector) ? detector : seenFrom(folder, resolve(detector))) : '',
  });
  mkdirSync(folder, { recursive: true });
  writeFileSync(output, text, { flag: 'wx' });
  const name = shownPath(output);
  print(`Wrote ${name}, which reads ${plural(files.length, 'file')} and exports to ${shownPath(join(folder, to))}/.`);
  describe(selection);
  print('Try it on a little, then run it all:');
  print(`  affinage run ${name} --trial 2\n  affinage run ${name}`);
}
