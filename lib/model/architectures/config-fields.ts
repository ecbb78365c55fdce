import { z } from 'zod';

/** The kinds of field that the config.json of every architecture has. */

export const count = z.int().min(1);
export const rate = z.number().min(0).lt(1);

/** A setting of which affinage implements one value, which is also transformers' default. */
export function only(value: string | boolean | null): z.ZodType {
  const error = ({ input }: { input: unknown }): string =>
    `${JSON.stringify(input)} is not implemented; expected ${JSON.stringify(value)}`;
  return z.literal(value, { error }).nullish();
}

export function commonFields(defaults: {
  layers: number;
  intermediate: number;
  positions: number;
}): Record<
  | 'vocab_size'
  | 'num_hidden_layers'
  | 'hidden_size'
  | 'num_attention_heads'
  | 'intermediate_size'
  | 'max_position_embeddings',
  z.ZodType<number>
> {
  return {
    vocab_size: count,
    num_hidden_layers: count.max(1000).default(defaults.layers),
    hidden_size: count.default(768),
    num_attention_heads: count.default(12),
    intermediate_size: count.default(defaults.intermediate),
    max_position_embeddings: count.default(defaults.positions),
  };
}

export function commonConfig(
  json: Record<keyof ReturnType<typeof commonFields>, number>,
): Record<'vocabulary' | 'layers' | 'hidden' | 'heads' | 'intermediate' | 'positions', number> {
  return {
    vocabulary: json.vocab_size,
    layers: json.num_hidden_layers,
    hidden: json.hidden_size,
    heads: json.num_attention_heads,
    intermediate: json.intermediate_size,
    positions: json.max_position_embeddings,
  };
}
