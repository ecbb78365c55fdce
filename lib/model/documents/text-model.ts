import { rowOf, type TextColumn } from '../../arrow/columns.js';
import { loadTokenizer, type Tokenizer } from '../../text/tokenizer/index.js';
import type { Pooling } from '../architectures/architecture.js';
import type { Grid } from '../downstream/packing.js';
import { architectureOf, encoderInputs, encoderShapes, pooledStates } from '../encoder.js';
import type { Model } from '../folder.js';
import { type GraphSpec, type Precision, recordProgram } from '../graph/program.js';
import { ANY } from '../graph/tensor.js';
import { INFERENCE_TOKENS, type Runtime } from '../runtimes/runtime.js';
import type { Session } from '../runtimes/session.js';
import { endToEnd, feedOf, gridsUpTo, inGrids, mostTexts, type Text, type TextBatch } from './batches.js';
import { textIds } from './text-ids.js';

/** A model on a device that gives some numbers for each text: its pooled last layer, or a classifier's logits. */

export interface TextSettings {
  readonly output: { readonly pooling: Pooling } | { readonly classes: number };
  /** The most tokens that are read of a text. */
  readonly length: number;
  readonly precision: Precision;
}

export interface TextOutputs {
  /** `width` numbers for each text, in the order of the texts. */
  readonly values: Float32Array;
  /** How many texts were longer than `length`. */
  readonly cut: number;
}

/** More than any token stands for, so that only the start of a long text need be decoded. */
const MOST_BYTES_PER_TOKEN = 256;
const END_TO_END = 'end-to-end';

export class TextModel {
  readonly width: number;
  #loaded?: { readonly session: Session; readonly grids: readonly Grid[] };

  static async on(runtime: Runtime, model: Model, settings: TextSettings): Promise<TextModel> {
    return new TextModel(runtime, model, await loadTokenizer(model.tokenizer), settings);
  }

  private constructor(
    private readonly runtime: Runtime,
    private readonly model: Model,
    private readonly tokenizer: Tokenizer,
    private readonly settings: TextSettings,
  ) {
    this.width = 'classes' in settings.output ? settings.output.classes : model.config.hidden;
  }

  /** `onProgress` is told how many texts each batch had. */
  async run(column: TextColumn, onProgress: (texts: number) => void): Promise<TextOutputs> {
    const { width, tokenizer, settings } = this;
    const { offsets } = column;
    const sizeOf = (row: number): number => offsets[row + 1] - offsets[row];
    const rows = Array.from({ length: offsets.length - 1 }, (_, row) => row).sort(
      (left, right) => sizeOf(right) - sizeOf(left),
    );
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    let cut = 0;
    function* texts(): Generator<Text> {
      for (const row of rows) {
        const start = rowOf(column, row).subarray(0, MOST_BYTES_PER_TOKEN * settings.length);
        const { ids, isCut } = textIds(tokenizer, decoder.decode(start), settings.length);
        if (isCut || start.length < sizeOf(row)) cut++;
        yield { row, ids };
      }
    }
    const values = new Float32Array(rows.length * width);
    for await (const [batch, outputs] of this.#runAll(texts())) {
      for (const [index, { row }] of batch.texts.entries())
        values.set(outputs.subarray(index * width, (index + 1) * width), row * width);
      onProgress(batch.texts.length);
    }
    return { values, cut };
  }

  /** Texts that lie end to end are tokenized while the device works. Grids need every length first. */
  async *#runAll(texts: Iterable<Text>): AsyncGenerator<[TextBatch, Float32Array]> {
    const tokens = INFERENCE_TOKENS[this.runtime.hardware.kind];
    const all = this.runtime.takesAnyLength ? undefined : [...texts];
    const longest = all?.reduce((most, { ids }) => Math.max(most, ids.length), 0);
    const { session, grids } = await this.#load(
      longest === undefined ? [] : gridsUpTo(longest, this.settings.length, tokens),
    );
    const batches = all ? inGrids(all, grids) : endToEnd(texts, tokens);
    const gridOf = (batch: TextBatch): Grid | undefined => grids.find(({ length }) => length === batch.length);
    const results = session.runEach(
      (batch) => String(batch.length ?? END_TO_END),
      batches,
      (batch) => feedOf(batch, this.model.config.pad, gridOf(batch)),
    );
    for await (const [batch, { values }] of results) yield [batch, values];
  }

  /** The program is loaded again only for texts that are longer than any before. */
  async #load(grids: readonly Grid[]): Promise<{ session: Session; grids: readonly Grid[] }> {
    if (this.#loaded && this.#loaded.grids.length >= grids.length) return this.#loaded;
    const { config } = this.model;
    const { output, precision } = this.settings;
    const architecture = architectureOf(config);
    const classifier = 'classes' in output ? architecture.sequenceClassifier(output.classes) : undefined;
    const pooling = 'pooling' in output ? output.pooling : architecture.pooling;
    const graphOf = (shape: number[], texts: number): GraphSpec => ({
      inputs: { ...encoderInputs(shape), starts: { shape: [texts], type: 'int32' } },
      outputs(scope) {
        const pooled = pooledStates(scope, config, scope.input('starts'), pooling);
        return { values: classifier ? classifier.logits(scope, pooled) : pooled };
      },
    });
    const graphs = this.runtime.takesAnyLength
      ? { [END_TO_END]: graphOf([ANY], ANY) }
      : Object.fromEntries(grids.map((grid) => [grid.length, graphOf([grid.rows, grid.length], mostTexts(grid))]));
    const weights = { ...encoderShapes(config), ...classifier?.weights };
    const session = await this.runtime.load(recordProgram({ weights, graphs, precision }));
    await session.write(this.model.read(weights));
    this.#loaded = { session, grids };
    return this.#loaded;
  }
}
