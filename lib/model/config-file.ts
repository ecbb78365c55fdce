import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { DataError, messageOf } from '../messages/errors.js';
import type { Vocabulary } from '../text/masking.js';
import type { EncoderConfig } from './architecture.js';

/** The config.json of a Hugging Face folder. A field that a file leaves out has transformers' default. */

/** The types of model that are RoBERTa, and how transformers' class names for them begin. */
const FAMILIES = { camembert: 'Camembert', roberta: 'Roberta', 'xlm-roberta': 'XLMRoberta' } as const;

export type ModelFamily = keyof typeof FAMILIES;

export interface NamedFile {
  readonly path: string;
  readonly name: string;
}

const count = z.int().min(1);
const rate = z.number().min(0).lt(1);

const configSchema = z
  .looseObject({
    model_type: z.enum(Object.keys(FAMILIES) as ModelFamily[], {
      error: ({ input }) =>
        `${JSON.stringify(input ?? null)} is another architecture; expected ${Object.keys(FAMILIES).join(', ')}`,
    }),
    vocab_size: count,
    num_hidden_layers: count.max(1000).default(12),
    hidden_size: count.default(768),
    num_attention_heads: count.default(12),
    intermediate_size: count.default(3072),
    max_position_embeddings: count.default(512),
    type_vocab_size: count.default(2),
    pad_token_id: z.int().min(0).default(1),
    layer_norm_eps: z.number().positive().default(1e-12),
    hidden_dropout_prob: rate.default(0.1),
    attention_probs_dropout_prob: rate.default(0.1),
    hidden_act: z.literal('gelu').optional(),
    position_embedding_type: z.literal('absolute').optional(),
    is_decoder: z.literal(false).optional(),
  })
  .refine((json) => json.hidden_size % json.num_attention_heads === 0, {
    path: ['num_attention_heads'],
    error: 'it does not divide hidden_size',
  });

export function readJson<Value>(file: NamedFile, schema: z.ZodType<Value>): Value {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(readFileSync(file.path)));
  } catch (error) {
    throw new DataError(`${file.name}: ${messageOf(error)}`);
  }
  const { data, error } = schema.safeParse(json);
  if (error) throw new DataError([file.name, ...error.issues[0].path, error.issues[0].message].join(': '));
  return data;
}

/** `json` has every field of the file, such as a classifier's labels. */
export function readConfig(file: NamedFile): {
  config: EncoderConfig;
  family: ModelFamily;
  json: Record<string, unknown>;
} {
  const json = readJson(file, configSchema);
  const config = {
    vocabulary: json.vocab_size,
    layers: json.num_hidden_layers,
    hidden: json.hidden_size,
    heads: json.num_attention_heads,
    intermediate: json.intermediate_size,
    positions: json.max_position_embeddings,
    tokenTypes: json.type_vocab_size,
    pad: json.pad_token_id,
    normEpsilon: json.layer_norm_eps,
    dropout: json.hidden_dropout_prob,
    attentionDropout: json.attention_probs_dropout_prob,
  };
  return { config, family: json.model_type, json };
}

/** Every field is written out, because transformers' defaults are BERT's. */
export function configJson(config: EncoderConfig, family: ModelFamily, head: string, vocabulary: Vocabulary): object {
  return {
    model_type: family,
    architectures: [`${FAMILIES[family]}${head}`],
    vocab_size: config.vocabulary,
    num_hidden_layers: config.layers,
    hidden_size: config.hidden,
    num_attention_heads: config.heads,
    intermediate_size: config.intermediate,
    max_position_embeddings: config.positions,
    type_vocab_size: config.tokenTypes,
    pad_token_id: config.pad,
    bos_token_id: vocabulary.bos,
    eos_token_id: vocabulary.eos,
    layer_norm_eps: config.normEpsilon,
    hidden_act: 'gelu',
    hidden_dropout_prob: config.dropout,
    attention_probs_dropout_prob: config.attentionDropout,
    initializer_range: 0.02,
  };
}
