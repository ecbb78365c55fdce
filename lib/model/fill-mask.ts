import { Tokenizer as LibraryTokenizer } from '@huggingface/tokenizers';
import { z } from 'zod';
import { DataError, UsageError } from '../messages/errors.js';
import { loadTokenizer } from '../text/tokenizer/index.js';
import { readJson } from './config-file.js';
import { architectureOf, encoderInputs, languageModelShapes, pieceLogits, windowOf } from './encoder.js';
import { type Model, type ModelFiles, openModel } from './folder.js';
import { softmax } from './graph/ops.js';
import { recordProgram } from './graph/program.js';
import type { Tensor } from './graph/tensor.js';
import type { RuntimeOptions } from './runtimes/options.js';
import type { Runtime } from './runtimes/runtime.js';
import type { Feed, Outputs } from './runtimes/session.js';
import { startRuntime } from './runtimes/start.js';

export interface Guess {
  readonly word: string;
  readonly probability: number;
  /** The text with this mask filled. */
  readonly sentence: string;
}

/** A piece carries the space before its word, so the mask takes that space with it. */
const MASK = /(\s*(?:<mask>|\[MASK\]))/i;

/** The encoder's inputs for a batch of one sequence. */
export function soleSequence(ids: readonly number[]): Feed {
  return { ids: Int32Array.from(ids), positions: Int32Array.from(ids.keys()), segments: new Int32Array(ids.length) };
}

/** The `logits` and `probabilities` of every piece, at the given places of one sequence: [picks, vocabulary]. */
export async function predictPieces(
  runtime: Runtime,
  model: Model,
  ids: readonly number[],
  picks: readonly number[],
): Promise<Outputs> {
  const { config } = model;
  const weights = languageModelShapes(config);
  const program = recordProgram({
    weights,
    graphs: {
      predict: {
        inputs: { ...encoderInputs([1, ids.length]), picks: { shape: [picks.length], type: 'int32' } },
        outputs(scope): Record<string, Tensor> {
          const logits = pieceLogits(scope, config, scope.input('picks'));
          return { logits, probabilities: softmax(logits) };
        },
      },
    },
  });
  const session = await runtime.load(program);
  await session.write(model.read(weights));
  return session.run('predict', { ...soleSequence(ids), picks: Int32Array.from(picks) });
}

/** A piece as text, with the space before it if it starts a word. */
function speller(model: Model): (id: number) => string {
  const library = new LibraryTokenizer(readJson(model.tokenizer, z.looseObject({})), {});
  const decode = (...ids: number[]): string => library.decode(ids, { clean_up_tokenization_spaces: false });
  // Decoders drop the space at the start of a text, so we take the second of two copies.
  return (id) => decode(id, id).slice(decode(id).length);
}

/** The likeliest pieces for each <mask> in the text, the others staying masked. */
export async function guessMasks(
  files: ModelFiles,
  text: string,
  top: number,
  options: RuntimeOptions,
): Promise<Guess[][]> {
  const model = openModel(files);
  if (!model.has(architectureOf(model.config).outputBias))
    throw new DataError('the model has no head that predicts pieces, or none that pretrained could keep');
  const tokenizer = await loadTokenizer(model.tokenizer);
  const { bos, eos, mask } = tokenizer.vocabulary;
  // Text and masks alternate, so masks have the odd indices.
  const parts = text.split(MASK);
  if (parts.length === 1) throw new UsageError('the text has no <mask> to fill, as in "Le camembert est <mask>."');
  const ids = [bos, ...parts.flatMap((part, index) => (index % 2 ? [mask] : tokenizer.encode(part))), eos];
  const window = windowOf(model.config);
  if (ids.length > window) throw new UsageError(`the text has ${ids.length} tokens, and the model reads ${window}`);
  const picks = [...ids.keys()].filter((at) => ids[at] === mask);
  const spell = speller(model);
  await using runtime = await startRuntime(options);
  const { probabilities } = await predictPieces(runtime, model, ids, picks);
  const { vocabulary } = model.config;
  const rows = picks.map((_, index) => probabilities.subarray(index * vocabulary, (index + 1) * vocabulary));
  return rows.map((row, index) =>
    [...row.keys()]
      .sort((left, right) => row[right] - row[left])
      .slice(0, top)
      .map((id) => {
        const spelling = spell(id);
        return {
          word: spelling.trim(),
          probability: row[id],
          sentence: parts
            .with(2 * index + 1, spelling)
            .join('')
            .trim(),
        };
      }),
  );
}
