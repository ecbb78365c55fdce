import { z } from 'zod';
import type { Stage } from '../engine/pipeline/stage.js';
import { UsageError } from '../lib/messages/errors.js';
import { suggest } from '../lib/messages/suggest.js';
import { type Kind, schemas } from '../schemas/kinds.js';
import { builtInStages } from '../stages/index.js';
import { pipelineSchema } from './schema.js';
import { print, table } from './terminal.js';

/** The stage reference, made from the stages' own definitions. docs/stages.md is its Markdown form. */

type Described = z.core.JSONSchema.JSONSchema;

async function load(name: string): Promise<Stage> {
  const module = builtInStages.get(name);
  if (!module) throw new UsageError(`"${name}" is not a kind of stage. ${suggest(name, [...builtInStages.keys()])}`);
  return (await import(module)).default;
}

function shownValue(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value).replaceAll('"', '').replaceAll(',', ', ');
}

/** Name, default and description. The default is what parsing nothing gives, since JSON Schema omits some. */
function parametersOf({ params }: Stage): string[][] {
  const { shape } = params as unknown as z.ZodObject;
  return Object.entries(shape as Record<string, z.ZodType>).map(([name, schema]) => {
    const { success, data } = schema.safeParse(undefined);
    const { enum: words } = z.toJSONSchema(schema, { unrepresentable: 'any' }) as Described;
    const fallback = success ? (data === undefined ? '' : shownValue(data)) : 'required';
    return [
      name,
      fallback,
      `${words ? `${words.map((word) => `\`${word}\``).join(', ')}. ` : ''}${schema.description ?? ''}`,
    ];
  });
}

function rowsSentence({ input = [], output }: Stage): string {
  const inputs = [input].flat();
  const outputs = new Set(typeof output === 'function' ? inputs.map(output) : [output]);
  const withColumns = (kind: Kind): string =>
    `${kind} (${schemas[kind].fields.map(({ name }) => `\`${name}\``).join(', ')})`;
  return `${inputs.length > 0 ? `Takes ${inputs.join(' or ')}. ` : ''}Gives ${[...outputs].map(withColumns).join(', or ')}.`;
}

const HEADER = ['Parameter', 'Default', ''];

function asText(stage: Stage): string {
  const parameters = parametersOf(stage);
  return [
    `${stage.name}: ${stage.summary}`,
    rowsSentence(stage),
    ...(parameters.length > 0 ? ['', table(HEADER, parameters)] : []),
  ].join('\n');
}

function asMarkdown(stage: Stage): string {
  const escaped = (text: string): string =>
    text.replace(/`[^`]*`|[|<]/g, (found) => (found.length > 1 ? found.replaceAll('|', '\\|') : `\\${found}`));
  const rows = parametersOf(stage).map(([name, fallback, description]) =>
    [`\`${name}\``, fallback, description].map(escaped),
  );
  const lines = [HEADER, ['---', '---', '---'], ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  return [
    `## ${stage.name}`,
    `${escaped(stage.summary)} ${rowsSentence(stage)}`,
    ...(rows.length > 0 ? [lines.join('\n')] : []),
  ].join('\n\n');
}

export async function stages(names: string[], options: { markdown?: boolean; schema?: boolean }): Promise<void> {
  const loaded = await Promise.all((names.length > 0 ? names : [...builtInStages.keys()]).map(load));
  if (options.schema) {
    print(JSON.stringify(pipelineSchema(loaded)));
  } else if (options.markdown) {
    print(
      ['# Stages', 'This page is what `affinage stages --markdown` prints.', ...loaded.map(asMarkdown)].join('\n\n'),
    );
  } else if (names.length > 0) {
    print(loaded.map(asText).join('\n\n'));
  } else {
    print(
      table(
        ['use', ''],
        loaded.map(({ name, summary }) => [name, summary]),
      ),
    );
    print('\nFor its parameters and columns, name one: affinage stages dedup');
  }
}
