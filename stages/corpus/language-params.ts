import { z } from 'zod';
import { choice, file } from '../../engine/pipeline/params.js';
import { UsageError } from '../../lib/messages/errors.js';
import { isAll } from './language-labels.js';
import { configFor, languageOfConfig, nameWithSettings, nearestNames, settingsOf } from './quality-config.js';

/** The parameters of `language-filter`. */

/** OSCAR's settings by line, and CCNet's threshold by document. FineWeb-2's is in its file for the language. */
const DEFAULTS = {
  line: { threshold: 0.8 },
  document: { 'min-chars': 0, threshold: 0.5 },
  'fineweb-2': { 'min-chars': 0 },
};

const code = z.string().trim().toLowerCase().min(1);

export const params = z
  .strictObject({
    language: z
      .union([code, z.array(code).min(1)], { error: 'expected a language code such as fr, or a list of them' })
      .transform((codes) => [...new Set([codes].flat().flatMap((text) => text.split(/\s*,\s*/)))].sort())
      .prefault('fr')
      .describe(
        'The language to keep, such as `fr` or `fra_Latn`, or a list of them; or `all`, which implies `annotate`.',
      ),
    level: choice('line', 'document')
      .optional()
      .describe('Judge each line, like OSCAR, or whole documents. Default: by line, but by document for `all`.'),
    'min-chars': z
      .int()
      .min(0)
      .optional()
      .describe('Shorter texts are removed. Default: 0 by document; by line 100, or fewer in scripts such as Chinese.'),
    threshold: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe('The probability that a wanted language needs: 0.8 by line, 0.5 by document.'),
    model: file().optional().describe('A fastText classifier, .bin or .ftz. Without one, a built-in detector is used.'),
    preset: choice('fineweb-2')
      .optional()
      .describe("Judge whole documents as FineWeb-2 does, with that corpus's threshold for the language."),
    config: file()
      .optional()
      .describe("A file in FineWeb-2's form, whose `language_score` is the default threshold. It implies `preset`."),
    annotate: z.boolean().optional().describe('Whether to add the columns `language` and `language_score`.'),
  })
  .refine(({ language, level }) => !isAll(language) || level !== 'line', {
    path: ['level'],
    error: '"language: all" judges whole documents, so leave it out',
  })
  .refine(({ preset, config, level }) => !(preset || config) || level !== 'line', {
    path: ['level'],
    error: 'FineWeb-2 judges whole documents, so leave it out',
  })
  .overwrite(({ annotate, ...given }) => {
    const preset = given.config ? 'fineweb-2' : given.preset;
    const level = given.level ?? (preset || isAll(given.language) ? 'document' : 'line');
    const annotates = annotate || isAll(given.language);
    return {
      ...DEFAULTS[preset ?? level],
      ...given,
      level,
      ...(preset && { preset }),
      ...(annotates && { annotate: true }),
    };
  });

export type Params = z.infer<typeof params>;

/** Finds the file that has FineWeb-2's threshold, if that is needed. */
export function inferConfig({ language, preset, config, threshold }: Params): Partial<Params> | undefined {
  if (!preset || threshold !== undefined) return undefined;
  const isOne = language.length === 1 && !isAll(language);
  if (config) {
    languageOfConfig(config, isOne ? language[0] : undefined);
    return undefined;
  }
  if (!isOne)
    throw new UsageError('keeps several languages, and FineWeb-2 has a threshold for each. Give a "threshold"');
  const name = nameWithSettings(language[0]);
  if (!name) throw new UsageError(`has no threshold for the language "${language[0]}". ${nearestNames(language[0])}`);
  return configFor(name);
}

export async function thresholdOf({ threshold, language, config }: Params): Promise<number> {
  return threshold ?? (await settingsOf(config ? undefined : nameWithSettings(language[0]), config)).languageScore;
}
