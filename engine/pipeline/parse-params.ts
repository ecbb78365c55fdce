import { z } from 'zod';
import { messageOf } from '../../lib/messages/errors.js';
import { suggest } from '../../lib/messages/suggest.js';
import { type Located, locatedAt, plain, refuse, textOf } from './located.js';
import { byteSize, choice } from './params.js';
import { encodeParams } from './user-stage/param-values.js';

const GPUS_EXPECTED = 'expected a number, or a type and a number such as a100:2';

/** What any stage of a pipeline may say besides its own parameters. */
export const stageOptions = z.strictObject({
  store: z.boolean().optional(),
  'keep-rejected': z.boolean().default(false),
  'shard-codec': choice('snappy', 'zstd').default('snappy'),
  resources: z
    .strictObject({
      cpus: z.int().positive().optional(),
      nodes: z.int().positive().optional(),
      memory: byteSize().optional(),
      gpus: z
        .union([z.int().min(0), z.string().regex(/^[\w.-]+:[1-9]\d*$/, GPUS_EXPECTED)], { error: GPUS_EXPECTED })
        .optional(),
      time: z.coerce
        .string()
        .regex(/^(\d+-)?\d+(:\d+){0,2}$/, 'expected minutes, hours:minutes:seconds or days-hours')
        .optional(),
      partition: z.string().optional(),
      account: z.string().optional(),
      qos: z.string().optional(),
      constraint: z.string().optional(),
      downloads: z.int().positive().optional(),
    })
    .optional(),
});

export type StageOptions = z.infer<typeof stageOptions>;

export const OPTION_NAMES: readonly string[] = Object.keys(stageOptions.shape);

const TYPE_NAMES: Record<string, string> = {
  int: 'a whole number',
  number: 'a number',
  string: 'a text',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
};

/** The names that the mapping at this path takes. */
function namesAt(schema: z.ZodType, path: readonly PropertyKey[]): string[] {
  let described = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  for (const step of path) described = (described.properties?.[String(step)] ?? {}) as typeof described;
  return Object.keys(described.properties ?? {});
}

function expectation(issue: z.core.$ZodIssue, given: unknown): string {
  switch (issue.code) {
    case 'invalid_type':
      return `expected ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `expected one of ${issue.values.join(', ')}`;
    case 'too_small':
      if (Array.isArray(given) && Number(issue.minimum) > 1) return `expected a list of at least ${issue.minimum}`;
      if (typeof given !== 'number') return 'expected more';
      return `expected ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      if (typeof given !== 'number') return 'expected less';
      return `expected ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}`;
    case 'invalid_union':
      if (issue.message !== 'Invalid input' || issue.errors.length === 0) return issue.message;
      return `expected ${issue.errors.map(([first]) => expectation(first, given).replace('expected ', '')).join(', or ')}`;
    default:
      return issue.message;
  }
}

function explain(issue: z.core.$ZodIssue, schema: z.ZodType, written: Located, stage: string): never {
  const found = locatedAt(written, issue.path);
  const subject = `stage "${stage}"`;
  if (issue.code === 'unrecognized_keys') {
    const [name] = issue.keys;
    const valid = [
      ...namesAt(schema, issue.path),
      ...(issue.path.length === 0 ? ['use', 'from', ...OPTION_NAMES] : []),
    ];
    refuse(locatedAt(found, [name]).origin, `${subject} has no parameter "${name}". ${suggest(name, valid)}`);
  }
  if (issue.path.length === 0) refuse(written.origin, `${subject}: ${issue.message}`);
  const name = issue.path.filter((step) => typeof step === 'string').join('.');
  if (found === written || found.value === null) {
    refuse(
      found.origin,
      issue.code === 'custom' ? `${subject}, "${name}": ${issue.message}` : `${subject} needs "${name}"`,
    );
  }
  const given = plain(found);
  const hint = issue.code === 'invalid_value' ? suggest(String(given), issue.values.map(String)) : '';
  const nearest = hint.startsWith('Did') ? `. ${hint}` : '';
  const problem = expectation(issue, given);
  const isAboutValue = issue.code !== 'custom' || /^expected/i.test(problem);
  const got = isAboutValue ? `, but got ${JSON.stringify(given)}` : '';
  refuse(found.origin, `${subject}, "${name}": ${problem}${got}${nearest}`);
}

/** Converts a number or a boolean that is in quotes, as scripts write them, and a number where a text is expected. */
function retyped(value: unknown, written: Located): unknown {
  if (typeof value === 'number') return textOf(written);
  if (typeof value !== 'string') return value;
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  return value.trim() !== '' && Number.isFinite(Number(value)) ? Number(value) : value;
}

/** A user's schema runs their own code, such as `new RegExp(text)`, which zod lets throw. */
function guarded<Value>(step: () => Value, { origin }: Located, stage: string): Value {
  try {
    return step();
  } catch (error) {
    return refuse(origin, `stage "${stage}" cannot take its parameters: ${messageOf(error)}`);
  }
}

function parse<Params>(
  schema: z.ZodType<Params>,
  given: Record<string, unknown>,
  written: Located,
  stage: string,
): Params {
  const first = guarded(() => schema.safeParse(given), written, stage);
  if (first.success) return first.data;
  const failing = (issues: z.core.$ZodIssue[]): Set<string> => new Set(issues.map(({ path }) => String(path[0])));
  for (const name of failing(first.error.issues))
    if (name in given) given[name] = retyped(given[name], locatedAt(written, [name]));
  const second = guarded(() => schema.safeParse(given), written, stage);
  if (second.success) return second.data;
  // The error describes the value as the user wrote it, apart from the mistakes of type that were converted above.
  const unmended = first.error.issues.filter(({ path }) => failing(second.error.issues).has(String(path[0])));
  const issues = unmended.length > 0 ? unmended : second.error.issues;
  // A misspelt name is the likely cause of a missing one.
  return explain(issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0], schema, written, stage);
}

/** The parameters, parsed and defaulted, with references for files and stages, and markers for what JSON cannot hold. */
export function parseParameters<Params>(schema: z.ZodType<Params>, written: Located, stage: string): Params {
  const given = plain(written) as Record<string, unknown>;
  const parsed = parse(schema, given, written, stage);
  return guarded(() => encodeParams(schema, given, parsed), written, stage) as Params;
}
