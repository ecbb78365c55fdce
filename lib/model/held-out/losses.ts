import { languageModelShapes } from '../encoder.js';
import type { Model } from '../folder.js';
import { type Precision, recordProgram } from '../graph/program.js';
import type { Example } from '../pretraining/examples.js';
import { feedsOf, type Layout, layoutOf } from '../pretraining/feeds.js';
import { maskedInputs, tokenLosses } from '../pretraining/objective.js';
import { INFERENCE_TOKENS, type Runtime } from '../runtimes/runtime.js';
import type { Session } from '../runtimes/session.js';
import { MASKED_SHARE } from './questions.js';

/** A masked language model on a device, which gives its loss on each masked token. */
export class MaskedLosses {
  static async on(runtime: Runtime, model: Model, length: number, precision: Precision): Promise<MaskedLosses> {
    const { config } = model;
    const rows = Math.max(1, Math.floor(INFERENCE_TOKENS[runtime.hardware.kind] / length));
    const layout = layoutOf(rows, length, MASKED_SHARE, config.pad, !runtime.takesAnyLength);
    const weights = languageModelShapes(config);
    const session = await runtime.load(
      recordProgram({
        weights,
        precision,
        graphs: {
          losses: { inputs: maskedInputs(layout), outputs: (scope) => ({ losses: tokenLosses(scope, config) }) },
        },
      }),
    );
    await session.write(model.read(weights));
    return new MaskedLosses(session, layout);
  }

  private constructor(
    private readonly session: Session,
    private readonly layout: Layout,
  ) {}

  /** In nats, in the order of the examples and of the masks in each. */
  async of(examples: readonly Example[]): Promise<number[]> {
    const all: number[] = [];
    const feeds = examples.length > 0 ? feedsOf(examples, this.layout) : [];
    for await (const [{ shares }, { losses }] of this.session.runEach('losses', feeds, (feed) => feed))
      for (const [target, share] of shares.entries()) if (share > 0) all.push(losses[target]);
    return all;
  }
}
