import { formatCount } from '../../messages/units.js';
import type { EncoderConfig } from '../encoder.js';
import { pretrainingFlops } from '../flops.js';
import type { Precision } from '../graph/program.js';
import { peakFlops } from '../runtimes/peaks.js';
import type { Hardware } from '../runtimes/runtime.js';

interface Tally {
  tokens: number;
  seconds: number;
}

/** The speed of training, apart from validations and checkpoints. */
export class Throughput {
  readonly #total: Tally = { tokens: 0, seconds: 0 };
  #lap: Tally = { tokens: 0, seconds: 0 };
  /** The tokens a second at which the devices would be at their peak. */
  readonly #limit?: number;

  constructor(config: EncoderConfig, { length }: { length: number }, precision: Precision, hardware: Hardware) {
    const peak = peakFlops(hardware.name, precision);
    this.#limit = peak && (hardware.ranks * peak) / pretrainingFlops(config, config.vocabulary, length);
  }

  /** `work` gives the tokens that it trained on. */
  async time(work: () => Promise<number>): Promise<void> {
    const started = performance.now();
    const tokens = await work();
    const seconds = (performance.now() - started) / 1000;
    for (const tally of [this.#total, this.#lap]) {
      tally.tokens += tokens;
      tally.seconds += seconds;
    }
  }

  overall(): string {
    return this.#describe(this.#total);
  }

  /** Tokens a second, since the last call of `lap`. */
  get lapRate(): number {
    return this.#lap.tokens / this.#lap.seconds;
  }

  /** Since the last call. */
  lap(): string {
    const text = this.#describe(this.#lap);
    this.#lap = { tokens: 0, seconds: 0 };
    return text;
  }

  #describe({ tokens, seconds }: Tally): string {
    const rate = tokens / seconds;
    const share = this.#limit ? `, ${Math.round((100 * rate) / this.#limit)}% of the peak` : '';
    return `${formatCount(Math.round(rate))} tokens/s${share}`;
  }
}
