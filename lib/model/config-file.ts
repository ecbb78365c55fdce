import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { DataError, messageOf } from '../messages/errors.js';
import type { Vocabulary } from '../text/masking.js';
import { bertConfigSchema, bertFields } from './architectures/bert-config.js';
import { headFields, modernBertConfigSchema, modernBertFields } from './architectures/modernbert-config.js';
import type { EncoderConfig } from './encoder.js';
import { INITIAL_DEVIATION } from './weights.js';

/** The config.json of a Hugging Face folder. */

type ModelFamily = EncoderConfig['family'];

/** Each type of model, and how transformers' class names for it begin. */
const FAMILIES: Record<ModelFamily, string> = {
  bert: 'Bert',
  camembert: 'Camembert',
  modernbert: 'ModernBert',
  roberta: 'Roberta',
  'xlm-roberta': 'XLMRoberta',
};

export interface NamedFile {
  readonly path: string;
  readonly name: string;
}

export interface ConfigFile {
  readonly config: EncoderConfig;
  /** How the name of transformers' class ends, such as `ForMaskedLM`, or `Model` if it has no head. */
  readonly head?: string;
  /** Every field of the file, such as a classifier's labels. */
  readonly json: Record<string, unknown>;
}

const kindSchema = z.looseObject({
  model_type: z.enum(Object.keys(FAMILIES) as ModelFamily[], {
    error: ({ input }) =>
      `${JSON.stringify(input ?? null)} is another architecture; expected ${Object.keys(FAMILIES).join(', ')}`,
  }),
  architectures: z.array(z.string()).nullish(),
  auto_map: z.never({ error: 'the model is defined by code of its own, which affinage never runs' }).optional(),
  quantization_config: z.null({ error: 'quantised weights are not implemented' }).optional(),
});

export function parseFields<Value>(file: NamedFile, json: unknown, schema: z.ZodType<Value>): Value {
  const { data, error } = schema.safeParse(json);
  if (error) throw new DataError([file.name, ...error.issues[0].path, error.issues[0].message].join(': '));
  return data;
}

export function readJson<Value>(file: NamedFile, schema: z.ZodType<Value>): Value {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(readFileSync(file.path)));
  } catch (error) {
    throw new DataError(`${file.name}: ${messageOf(error)}`);
  }
  return parseFields(file, json, schema);
}

export function readConfig(file: NamedFile): ConfigFile {
  const json = readJson(file, kindSchema);
  const family = json.model_type;
  const schema = family === 'modernbert' ? modernBertConfigSchema : bertConfigSchema(family);
  const config = parseFields<EncoderConfig>(file, json, schema);
  if (config.hidden % config.heads !== 0)
    throw new DataError(`${file.name}: num_attention_heads: it does not divide hidden_size`);
  const head = json.architectures?.[0]?.match(/For[A-Z]\w*$|Model$/)?.[0];
  if (family === 'modernbert' && head !== 'Model') parseFields(file, json, headFields);
  return { config, head, json };
}

/** Every field is written out, because transformers' defaults are those of one published model. */
export function configJson(config: EncoderConfig, head: string, vocabulary: Vocabulary): object {
  return {
    model_type: config.family,
    architectures: [`${FAMILIES[config.family]}${head}`],
    vocab_size: config.vocabulary,
    num_hidden_layers: config.layers,
    hidden_size: config.hidden,
    num_attention_heads: config.heads,
    intermediate_size: config.intermediate,
    max_position_embeddings: config.positions,
    ...(config.family === 'modernbert' ? modernBertFields(config, vocabulary) : bertFields(config, vocabulary)),
    initializer_range: INITIAL_DEVIATION,
  };
}
