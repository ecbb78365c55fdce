import { z } from 'zod';
import { choice, fileOrStage } from '../../engine/pipeline/params.js';
import { defineStage, type Flow } from '../../engine/pipeline/stage.js';
import type { Shard } from '../../engine/task/values.js';
import { sum } from '../../lib/algorithms/collections.js';
import { DataError } from '../../lib/messages/errors.js';
import { storeTokenizer } from '../tokens/tokenize.js';
import * as phases from './train-ngram/phases.js';

/**
 * Counts go down from the highest order, and probabilities come back up from the lowest, with one exchange for each
 * order in each direction. No task holds more than a partition.
 */

const params = z.strictObject({
  tokenizer: fileOrStage('tokenizer.json', 'tokenizer').describe(
    "Cuts the text into the model's words: a train-tokenizer stage, a tokenizer.json or a SentencePiece .model.",
  ),
  order: z.int().min(2).max(6).default(5).describe('The length of the longest n-grams.'),
  normalize: choice('ccnet', 'none')
    .default('ccnet')
    .describe("With ccnet, a document in CCNet's lower-case form is one sentence. With none, each line is one."),
});
type Params = z.infer<typeof params>;

/** The facts about the n-grams of each order but the highest, and the probabilities of the unigrams. */
async function countDown(flow: Flow<Params>): Promise<{ factsByOrder: Shard[][]; probabilities: Shard[] }> {
  const { tokenizer, order: highest } = flow.params;
  const counted = await flow.map(phases.count, flow.input.shards, flow.params);
  const factsByOrder: Shard[][] = [];
  let shorter: Shard[] = [];
  for (let order = highest; order > 1; order--) {
    const counts = [...counted.sent(String(order)), ...shorter];
    const merged = await flow.exchange<object, number[]>(phases.merge, counts, {});
    const tallies = (merged.summaries[0] ?? []).map((_, count) => sum(merged.summaries, (summary) => summary[count]));
    factsByOrder[order - 1] = (await flow.map(phases.discount, merged.sent('merged'), { tallies })).sent();
    shorter = merged.sent('shorter');
  }
  return { factsByOrder, probabilities: (await flow.gather(phases.unigrams, shorter, { tokenizer })).sent() };
}

async function estimate(flow: Flow<Params>): Promise<phases.Section[]> {
  const { tokenizer, order: highest } = flow.params;
  const sections: phases.Section[] = [];
  let { factsByOrder, probabilities } = await countDown(flow);
  for (let order = 1; order <= highest; order++) {
    const isHighest = order === highest;
    const settings = { tokenizer, isHighest };
    const joined = await (isHighest
      ? flow.map<typeof settings, number>(phases.interpolate, probabilities, settings)
      : flow.exchange<typeof settings, number>(
          phases.interpolate,
          [...probabilities, ...factsByOrder[order]],
          settings,
        ));
    sections.push({ ngrams: sum(joined.summaries, (ngrams) => ngrams), lines: joined.sent('lines') });
    probabilities = joined.sent('longer');
  }
  return sections;
}

export default defineStage({
  name: 'train-ngram',
  version: 1,
  summary: 'Trains a modified Kneser-Ney n-gram model over pieces, and writes it as an ARPA file.',
  params,
  input: 'documents',
  output: 'ngram-model',
  phases: { ...phases, storeTokenizer },
  async flow(flow) {
    const { tokenizer, normalize } = flow.params;
    if (flow.input.shards.every(({ rows }) => rows === 0)) throw new DataError('there is no text to train a model on');
    const stored = await flow.gather(storeTokenizer, [], { tokenizer });
    const { shards, files } = await flow.gather(phases.write, [], { sections: await estimate(flow) });
    return { shards, files: { ...files, ...stored.files }, meta: { normalize } };
  },
});
