import type { Program } from '../graph/program.js';
import type { Session } from './session.js';

/** The one seam between the models and the libraries that do their arithmetic. */

export interface Hardware {
  readonly kind: 'cpu' | 'cuda' | 'mps';
  /** The maker's name for an accelerator, if it is known. */
  readonly name?: string;
  /** The free bytes of an accelerator, if they are known. */
  readonly memory?: number;
  /** How many processes share each update, each with a device of its own. */
  readonly ranks: number;
}

export interface Runtime extends AsyncDisposable {
  readonly hardware: Hardware;
  /** Such as "the CPU (2 threads) with TensorFlow 2.19.1". */
  readonly description: string;
  /** Whether an input may have a dimension of `ANY`, so that a batch needs no padding. */
  readonly takesAnyLength: boolean;
  /** Whether attention and layer norm are single kernels, which keep far less in memory. */
  readonly hasFusedLayers: boolean;
  /** Puts a program on the devices, in place of the one before. Its weights have no values until they are written. */
  load(program: Program): Promise<Session>;
}

/** Tokens in a batch that is not trained on. A CPU is fastest while they stay in its cache, and a GPU needs many. */
export const INFERENCE_TOKENS: Record<Hardware['kind'], number> = { cpu: 1024, cuda: 16_384, mps: 4096 };

/** The parameter that bounds a stage's use of memory, for the message that says it has run out. */
export type MemorySetting = 'micro-batch' | 'max-tokens' | 'length';

export function outOfMemory(setting: MemorySetting | undefined, detail: string): string {
  const advice = setting ? `Lower ${setting}` : 'Use a device with more free memory, or device: cpu';
  return `the device ran out of memory. ${advice}. ${detail}`;
}
