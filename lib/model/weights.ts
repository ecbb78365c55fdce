import { sum } from '../algorithms/collections.js';
import type { Random } from '../algorithms/random.js';
import { sizeOf } from '../formats/safetensors.js';
import type { WeightSpec } from './graph/scope.js';

/** Weights by name: their shapes, and their first values. */

export type Shapes = Record<string, { readonly shape: readonly number[] }>;
export type Weights = Map<string, Float32Array>;

export interface FreshWeight extends WeightSpec {
  /** Of the normal distribution that it is drawn from. Without one, every value is `value`, or 0. */
  readonly deviation?: number;
  readonly value?: number;
  /** Whether it is taken from the pre-trained model, where that has it. */
  readonly isInherited?: boolean;
}

/** The weights of layers that are added to a model. */
export type FreshWeights = Record<string, FreshWeight>;

export const INITIAL_DEVIATION = 0.02;

export function denseShapes(name: string, inputs: number, outputs: number): Shapes {
  return { [`${name}.weight`]: { shape: [outputs, inputs] }, [`${name}.bias`]: { shape: [outputs] } };
}

/** The weights that `dense` reads. By default its outputs are as large as its inputs. */
export function freshDense(name: string, inputs: number, outputs: number, deviation = inputs ** -0.5): FreshWeights {
  return { [`${name}.weight`]: { shape: [outputs, inputs], deviation }, [`${name}.bias`]: { shape: [outputs] } };
}

export function filterWeights<Spec>(
  specs: Record<string, Spec>,
  isKept: (name: string, spec: Spec) => boolean | undefined,
): Record<string, Spec> {
  return Object.fromEntries(Object.entries(specs).filter(([name, spec]) => isKept(name, spec)));
}

export function countParameters(shapes: Shapes): number {
  return sum(Object.values(shapes), ({ shape }) => sizeOf(shape));
}

export function drawWeights(specs: FreshWeights, random: Random): Weights {
  return new Map(
    Object.entries(specs).map(([name, { shape, deviation, value = 0 }]) => {
      const values = new Float32Array(sizeOf(shape));
      return [name, deviation ? values.map(() => deviation * random.normal()) : values.fill(value)];
    }),
  );
}

/** Matrices are drawn, by default from N(0, 0.02). Biases start at 0, and the gains of layer norms at 1. */
export function randomWeights(
  shapes: Shapes,
  random: Random,
  draw: (name: string) => number = () => INITIAL_DEVIATION * random.normal(),
): Weights {
  const weights: Weights = new Map();
  for (const [name, { shape }] of Object.entries(shapes)) {
    const values = new Float32Array(sizeOf(shape));
    if (shape.length > 1) for (let at = 0; at < values.length; at++) values[at] = draw(name);
    else if (name.endsWith('.weight')) values.fill(1);
    weights.set(name, values);
  }
  return weights;
}
