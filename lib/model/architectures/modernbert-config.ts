import { z } from 'zod';
import type { Vocabulary } from '../../text/masking.js';
import { commonConfig, commonFields, count, only, rate } from './config-fields.js';
import type { ModernBertConfig } from './modernbert.js';

/**
 * The config.json of ModernBERT. transformers 5 lists the layers and their rotary settings, where version 4 gives a
 * period and two bases. A field that a file leaves out has transformers' default.
 */

const [LOCAL, GLOBAL] = ['sliding_attention', 'full_attention'] as const;

const base = z.number().positive();
const rotary = z.strictObject({ rope_type: only('default'), rope_theta: base.optional() }).nullish();

/** They matter only to a model that has a head. */
export const headFields: z.ZodType = z.looseObject({
  classifier_activation: only('gelu'),
  classifier_bias: only(false),
});

export const modernBertConfigSchema: z.ZodType<ModernBertConfig> = z
  .looseObject({
    ...commonFields({ layers: 22, intermediate: 1152, positions: 8192 }),
    pad_token_id: z.int().min(0).nullish(),
    norm_eps: z.number().positive().default(1e-5),
    local_attention: count.default(128),
    global_attn_every_n_layers: count.default(3),
    layer_types: z.array(z.enum([LOCAL, GLOBAL])).nullish(),
    global_rope_theta: base.default(160_000),
    local_rope_theta: base.nullable().default(10_000),
    rope_parameters: z.strictObject({ [LOCAL]: rotary, [GLOBAL]: rotary }).nullish(),
    embedding_dropout: rate.default(0),
    attention_dropout: rate.default(0),
    mlp_dropout: rate.default(0),
    classifier_dropout: rate.default(0),
    classifier_pooling: z.enum(['cls', 'mean']).default('cls'),
    hidden_activation: only('gelu'),
    rope_scaling: only(null),
    attention_bias: only(false),
    mlp_bias: only(false),
    norm_bias: only(false),
    is_causal: only(false),
  })
  .refine((json) => (json.layer_types?.length ?? json.num_hidden_layers) === json.num_hidden_layers, {
    path: ['layer_types'],
    error: 'expected one for each of num_hidden_layers',
  })
  .refine((json) => json.hidden_size % (2 * json.num_attention_heads) === 0, {
    path: ['num_attention_heads'],
    error: 'rotary positions need it to divide hidden_size into heads of even width',
  })
  .transform((json) => ({
    family: 'modernbert' as const,
    ...commonConfig(json),
    pad: json.pad_token_id ?? 0,
    normEpsilon: json.norm_eps,
    isLocal:
      json.layer_types?.map((type) => type === LOCAL) ??
      Array.from({ length: json.num_hidden_layers }, (_, layer) => layer % json.global_attn_every_n_layers > 0),
    localWindow: json.local_attention,
    rotaryBases: {
      global: json.rope_parameters?.[GLOBAL]?.rope_theta ?? json.global_rope_theta,
      local: json.rope_parameters?.[LOCAL]?.rope_theta ?? json.local_rope_theta ?? json.global_rope_theta,
    },
    dropout: json.mlp_dropout,
    attentionDropout: json.attention_dropout,
    embeddingDropout: json.embedding_dropout,
    classifierDropout: json.classifier_dropout,
    pooling: json.classifier_pooling === 'mean' ? ('mean' as const) : ('first' as const),
  }));

/** Both versions of transformers read these. */
export function modernBertFields(config: ModernBertConfig, { bos, eos }: Vocabulary): object {
  const secondGlobal = config.isLocal.indexOf(false, 1);
  return {
    pad_token_id: config.pad,
    bos_token_id: bos,
    eos_token_id: eos,
    cls_token_id: bos,
    sep_token_id: eos,
    norm_eps: config.normEpsilon,
    hidden_activation: 'gelu',
    local_attention: config.localWindow,
    layer_types: config.isLocal.map((isLocal) => (isLocal ? LOCAL : GLOBAL)),
    global_attn_every_n_layers: secondGlobal < 0 ? config.layers : secondGlobal,
    global_rope_theta: config.rotaryBases.global,
    local_rope_theta: config.rotaryBases.local,
    embedding_dropout: config.embeddingDropout,
    attention_dropout: config.attentionDropout,
    mlp_dropout: config.dropout,
    classifier_dropout: config.classifierDropout,
    classifier_pooling: config.pooling === 'mean' ? 'mean' : 'cls',
  };
}
