import type { ArchitectureName, Size } from '../architectures/sizes.js';
import type { Precision } from '../graph/program.js';

export interface Settings {
  /** It may be absent if training starts from another model, and `start` then is. */
  readonly size?: Size;
  /** Absent for RoBERTa, as it is in the keys of every model that a release has trained. */
  readonly architecture?: ArchitectureName;
  readonly window?: number;
  readonly steps: number;
  readonly batch: number;
  readonly 'micro-batch'?: number;
  readonly 'learning-rate': number;
  readonly warmup: number;
  readonly dropout: number;
  readonly start?: 'primed' | 'random';
  readonly clip?: number;
  readonly precision: Precision;
  readonly seed: number;
  readonly keep: readonly number[];
  readonly 'log-every': number;
  readonly 'validation-sequences': number;
  readonly 'checkpoint-seconds': number;
}

/** A few minutes of training cannot overfit, so dropout would only slow it. */
const SHORT_RUN = { steps: 2000, batch: 32, rate: 1e-3, warmupShare: 0.06, dropout: 0, start: 'primed' } as const;
/** CamemBERT's steps. The rate is fairseq's for that batch; LARGE takes the rate of RoBERTa's own LARGE. */
const PAPER = { steps: 100_000, batch: 8192, rate: 7e-4, warmupShare: 0.1, dropout: 0.1, start: 'random' } as const;

/** The rate at which Gururangan et al. (2020) adapt RoBERTa. A higher one makes a trained model forget. */
const ADAPTING = { ...SHORT_RUN, rate: 1e-4, dropout: 0.1, start: undefined };

const RECIPES = {
  roberta: { tiny: SHORT_RUN, small: SHORT_RUN, base: PAPER, large: { ...PAPER, rate: 4e-4 } },
  modernbert: {
    tiny: { ...SHORT_RUN, rate: 4e-3 },
    small: { ...SHORT_RUN, rate: 2e-3 },
    // The peak rates are those of ModernBERT's authors.
    base: { ...PAPER, rate: 8e-4, dropout: 0 },
    large: { ...PAPER, rate: 5e-4, dropout: 0 },
  },
};

const LOG_ROWS = 10;

type BySize = 'steps' | 'batch' | 'learning-rate' | 'warmup' | 'dropout' | 'log-every';

/** Fills in the settings whose default depends on the size or on the steps. */
export function withDefaults(given: Omit<Settings, BySize> & Partial<Settings> & { init?: unknown }): Settings {
  const size = given.size ?? (given.init === undefined ? 'small' : undefined);
  const recipe = size && given.init === undefined ? RECIPES[given.architecture ?? 'roberta'][size] : ADAPTING;
  const steps = given.steps ?? recipe.steps;
  const { architecture, ...others } = given;
  return {
    ...(architecture === 'roberta' && given.init === undefined ? others : given),
    size,
    steps,
    batch: given.batch ?? recipe.batch,
    'learning-rate': given['learning-rate'] ?? recipe.rate,
    warmup: given.warmup ?? Math.round(recipe.warmupShare * steps),
    dropout: given.dropout ?? recipe.dropout,
    start: given.start ?? recipe.start,
    'log-every': given['log-every'] ?? Math.max(1, Math.ceil(steps / LOG_ROWS)),
  };
}

/** Where the model of a step in `keep` lies, in the stage's folder. */
export function keptFolder(step: number): string {
  return `step-${step}`;
}
