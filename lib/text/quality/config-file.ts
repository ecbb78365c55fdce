import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { messageOf, UsageError } from '../../messages/errors.js';
import { suggest } from '../../messages/suggest.js';
import { COMMONEST_SIZES, REPEATED_SIZES } from './rules.js';
import type { FineWebConfig } from './settings.js';

/** Reads one of the YAML files in FineWeb-2's folder `configs`, or a user's file of the same form. */

const MOST_BYTES = 100_000;

const share = z.number().min(0).max(1);
const amount = z.number().min(0);
const A_SHARE = 'a share from 0 to 1';

function pairs(sizes: readonly number[]): z.ZodType<[number, number][]> {
  return z
    .array(z.tuple([z.literal(sizes), amount]))
    .refine((given) => new Set(given.map(([size]) => size)).size === given.length)
    .describe(
      `a list of pairs such as [${sizes[0]}, 0.15], with each size from ${sizes[0]} to ${sizes.at(-1)} once at most`,
    );
}

const FIELDS: Readonly<Record<keyof FineWebConfig, z.ZodType>> = {
  dup_line_frac: share.describe(A_SHARE),
  top_n_grams: pairs(COMMONEST_SIZES),
  dup_n_grams: pairs(REPEATED_SIZES),
  line_punct_thr: share.describe(A_SHARE),
  new_line_ratio: amount.describe('a number, 0 or more'),
  min_avg_word_length: z.number().describe('a number'),
  max_avg_word_length: amount.describe('a number, 0 or more'),
  max_non_alpha_words_ratio: share.describe(A_SHARE),
  stopwords: z.array(z.string()).describe('a list of words'),
  language_score: share.describe(A_SHARE),
};

/** Every value is read as text and the numbers are converted here, so that stop words such as `null` and `0` stay words. */
function withNumbers(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withNumbers);
  return typeof value === 'string' && value.trim() !== '' && Number.isFinite(Number(value)) ? Number(value) : value;
}

export function readFineWebConfig({ path, name, size }: { path: string; name: string; size: number }): FineWebConfig {
  function refuse(cause: string): never {
    throw new UsageError(`${name}: ${cause}`);
  }
  const NOT_A_CONFIG = 'this is not a FineWeb-2 configuration, such as deu_Latn.yml';
  if (size > MOST_BYTES) refuse(`${NOT_A_CONFIG}: it has over ${MOST_BYTES / 1000} kB`);
  let written: unknown;
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
    written = parse(text, { schema: 'failsafe', logLevel: 'error' });
  } catch (error) {
    refuse(`${NOT_A_CONFIG}: it is not YAML in UTF-8. ${messageOf(error).split(/:?\n/)[0]}`);
  }
  const keys = Object.keys(FIELDS);
  const given = new Map(Object.entries(typeof written === 'object' ? (written ?? {}) : {}));
  if (!keys.some((key) => given.has(key))) refuse(`${NOT_A_CONFIG}: it has none of ${keys.join(', ')}`);
  for (const key of given.keys())
    if (!keys.includes(key)) refuse(`there is no setting "${key}". ${suggest(key, keys)}`);

  const entries = Object.entries(FIELDS).map(([key, schema]) => {
    if (!given.has(key)) refuse(`it lacks "${key}", ${schema.description}`);
    const value = key === 'stopwords' ? given.get(key) : withNumbers(given.get(key));
    if (!schema.safeParse(value).success)
      refuse(`"${key}": expected ${schema.description}, but got ${JSON.stringify(value).slice(0, 200)}`);
    return [key, value];
  });
  return Object.fromEntries(entries);
}
