import { z } from 'zod';
import type { Vocabulary } from '../../text/masking.js';
import type { BertConfig } from './bert.js';
import { commonConfig, commonFields, count, only, rate } from './config-fields.js';

/** The config.json of BERT and RoBERTa. A field that a file leaves out has transformers' default. */

export function bertConfigSchema(family: BertConfig['family']): z.ZodType<BertConfig> {
  return z
    .looseObject({
      ...commonFields({ layers: 12, intermediate: 3072, positions: 512 }),
      type_vocab_size: count.default(2),
      pad_token_id: z.int().min(0).nullish(),
      layer_norm_eps: z.number().positive().default(1e-12),
      hidden_dropout_prob: rate.default(0.1),
      attention_probs_dropout_prob: rate.default(0.1),
      hidden_act: only('gelu'),
      position_embedding_type: only('absolute'),
      is_decoder: only(false),
      add_cross_attention: only(false),
      pruned_heads: z.strictObject({}, { error: 'it is not implemented' }).nullish(),
    })
    .transform((json) => ({
      family,
      ...commonConfig(json),
      tokenTypes: json.type_vocab_size,
      pad: json.pad_token_id ?? (family === 'bert' ? 0 : 1),
      normEpsilon: json.layer_norm_eps,
      dropout: json.hidden_dropout_prob,
      attentionDropout: json.attention_probs_dropout_prob,
    }));
}

export function bertFields(config: BertConfig, { bos, eos }: Vocabulary): object {
  return {
    type_vocab_size: config.tokenTypes,
    pad_token_id: config.pad,
    bos_token_id: bos,
    eos_token_id: eos,
    layer_norm_eps: config.normEpsilon,
    hidden_act: 'gelu',
    hidden_dropout_prob: config.dropout,
    attention_probs_dropout_prob: config.attentionDropout,
  };
}
