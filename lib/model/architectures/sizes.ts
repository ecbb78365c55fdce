import type { EncoderConfig } from '../encoder.js';
import type { Shape } from '../flops.js';

/** The models that `train` builds. */

export const ARCHITECTURES = ['roberta', 'modernbert'] as const;
export type ArchitectureName = (typeof ARCHITECTURES)[number];
export type Size = 'tiny' | 'small' | 'base' | 'large';

export interface Design {
  readonly size: Size;
  /** By default, `roberta`. */
  readonly architecture?: ArchitectureName;
  /** Of ModernBERT's local layers. */
  readonly window?: number;
}

type FullShape = Shape & { readonly heads: number; readonly intermediate: number };

/** `base` and `large` are the published shapes. A narrow window makes a small model use its context far sooner. */
const SIZES: Record<ArchitectureName, Record<Size, FullShape>> = {
  roberta: {
    tiny: { layers: 2, hidden: 128, heads: 2, intermediate: 512 },
    small: { layers: 4, hidden: 256, heads: 4, intermediate: 1024 },
    base: { layers: 12, hidden: 768, heads: 12, intermediate: 3072 },
    large: { layers: 24, hidden: 1024, heads: 16, intermediate: 4096 },
  },
  modernbert: {
    tiny: { layers: 2, hidden: 128, heads: 2, intermediate: 336, localWindow: 8 },
    small: { layers: 4, hidden: 256, heads: 4, intermediate: 672, localWindow: 8 },
    base: { layers: 22, hidden: 768, heads: 12, intermediate: 1152, localWindow: 128 },
    large: { layers: 28, hidden: 1024, heads: 16, intermediate: 2624, localWindow: 128 },
  },
};

const ROBERTA_POSITIONS = 512;
const GLOBAL_LAYER_EVERY = 3;
const DROPOUT = 0.1;

export function shapeOf({ architecture = 'roberta', size, window }: Design): FullShape {
  return { ...SIZES[architecture][size], ...(window && { localWindow: window }) };
}

/** RoBERTa's position table holds 512 tokens, or `length` if that is more. */
export function configOf(design: Design, vocabulary: { size: number; pad: number }, length: number): EncoderConfig {
  const { localWindow, ...shape } = shapeOf(design);
  const { size, pad } = vocabulary;
  const common = { ...shape, vocabulary: size, pad, normEpsilon: 1e-5, dropout: DROPOUT, attentionDropout: DROPOUT };
  if (localWindow === undefined)
    return { ...common, family: 'camembert', positions: Math.max(ROBERTA_POSITIONS, length) + pad + 1, tokenTypes: 1 };
  return {
    ...common,
    family: 'modernbert',
    positions: length,
    isLocal: Array.from({ length: shape.layers }, (_, layer) => layer % GLOBAL_LAYER_EVERY > 0),
    localWindow,
    rotaryBases: { global: 160_000, local: 10_000 },
    embeddingDropout: DROPOUT,
    classifierDropout: DROPOUT,
    pooling: 'mean',
  };
}
