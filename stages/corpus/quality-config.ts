import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { FileLink } from '../../engine/pipeline/links.js';
import { file } from '../../engine/pipeline/params.js';
import type { FileRef } from '../../engine/task/values.js';
import { UsageError } from '../../lib/messages/errors.js';
import { isRemote, shownPath } from '../../lib/messages/paths.js';
import { labelFor, labelsFor, usualCode } from '../../lib/text/language/codes.js';
import { fineWebLanguages } from '../../lib/text/quality/fineweb-languages.js';
import { BUILT_IN_SETTINGS, type QualitySettings, settingsFrom } from '../../lib/text/quality/settings.js';

/** Where `quality-filter` and `language-filter` find FineWeb-2's settings for a language. */

const COMMIT = 'd0defb24f193bb9a5a11b8b14524a03c4858e1b6';
const CONFIGS = `https://raw.githubusercontent.com/huggingface/fineweb-2/${COMMIT}/configs`;
/** It names a copy of that folder, by a URL or a path. */
const MIRROR_VARIABLE = 'AFFINAGE_FINEWEB2_CONFIGS';
const NEAREST = 4;

function configsFolder(): string {
  const folder = (process.env[MIRROR_VARIABLE] || CONFIGS).replace(/\/+$/, '');
  return folder.includes('://') ? folder : resolve(folder);
}

export function isPinnedConfig(url: string): boolean {
  return url.startsWith(`${configsFolder()}/`) && url.endsWith('.yml');
}

/** The name under which a language has settings: `fr`, `en`, or FineWeb-2's, such as `deu_Latn`. */
export function nameWithSettings(language: string): string | undefined {
  if (BUILT_IN_SETTINGS.has(language)) return language;
  const name = labelFor(language, [...fineWebLanguages(), 'eng_Latn']);
  return name === 'fra_Latn' || name === 'eng_Latn' ? usualCode(name) : name;
}

/** The end of a message about a language that has no settings. */
export function nearestNames(language: string): string {
  const names = fineWebLanguages();
  const typed = language.toLowerCase();
  const english = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
  const same = labelsFor(language, names);
  const ranked = (same.length > 0 ? same : names).map((name) => {
    const called = english.of(name.slice(0, 3));
    const spellings = [name, name.slice(0, 3), usualCode(name), called ?? name];
    const gap = Math.min(...spellings.map((spelling) => distance(typed, spelling.toLowerCase())));
    // Among equals, a language that Unicode has a name for is the likelier one.
    return { shown: called ? `${name} (${called})` : name, gap: gap + (called ? 0 : 0.5) };
  });
  const nearest = ranked.sort((left, right) => left.gap - right.gap).slice(0, NEAREST);
  return `The nearest that FineWeb-2 has: ${nearest.map(({ shown }) => shown).join(', ')}`;
}

/** What `infer` gives as `config` for a name that `nameWithSettings` gave. Built-in settings need no file. */
export function configFor(name: string): { config?: FileRef } {
  if (BUILT_IN_SETTINGS.has(name)) return {};
  const location = `${configsFolder()}/${name}.yml`;
  if (!isRemote(location) && !existsSync(location))
    throw new UsageError(
      `needs ${name}.yml, which is not in ${shownPath(configsFolder())}, the folder that ${MIRROR_VARIABLE} names. ` +
        'Copy the file there, or unset that variable to download it',
    );
  return { config: file().parse(location) };
}

/** The language of a `config` that is not yet resolved, if its file still has FineWeb-2's name. It must be the one given. */
export function languageOfConfig(config: unknown, language?: string): string | undefined {
  const written = config instanceof FileLink ? config.patterns[0].text : '';
  const [fileName, name] = /(?<=^|[/\\])([a-z]{3}_[A-Z][a-z]{3})\.ya?ml(?=$|[?#])/.exec(written) ?? [];
  const named = name && nameWithSettings(name);
  const given = language && nameWithSettings(language);
  if (named && given && named !== given)
    throw new UsageError(
      `has the language "${language}", but its "config" is ${fileName}. Give the file of that language, or rename ` +
        'a copy of this one to borrow its settings',
    );
  return named;
}

export async function settingsOf(language?: string, config?: FileRef): Promise<QualitySettings> {
  if (!config) return BUILT_IN_SETTINGS.get(language as string) as QualitySettings;
  const { readFineWebConfig } = await import('../../lib/text/quality/config-file.js');
  return settingsFrom(readFineWebConfig(config));
}
