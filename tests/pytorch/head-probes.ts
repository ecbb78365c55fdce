import { readFileSync } from 'node:fs';
import { Random } from '../../lib/algorithms/random.js';
import { readConllu } from '../../lib/formats/datasets/conllu.js';
import { DatasetFile } from '../../lib/formats/datasets/dataset-file.js';
import { trainingLayout } from '../../lib/model/downstream/layout.js';
import { headWeights, labelSet } from '../../lib/model/downstream/network.js';
import { recurrentNetwork } from '../../lib/model/downstream/recurrent.js';
import { transformer } from '../../lib/model/downstream/transformer.js';
import { shuffledUpdates, trainingGraph, updateFeeds } from '../../lib/model/downstream/updates.js';
import { MODEL_FILES, openModel } from '../../lib/model/folder.js';
import { recordProgram } from '../../lib/model/graph/program.js';
import { ROBERTA_ADAM } from '../../lib/model/pretraining/objective.js';
import type { RuntimeOptions } from '../../lib/model/runtimes/options.js';
import { startRuntime } from '../../lib/model/runtimes/start.js';
import { drawWeights } from '../../lib/model/weights.js';
import { lossAndGradients } from '../lib/model/probes.js';
import { TREEBANK } from '../support/datasets.js';
import { inChunks } from '../support/reading.js';

/** Sentences with gold labels for every task, and word vectors. */
async function labelledSentences() {
  const random = new Random(1);
  const file = new DatasetFile('dev', { content: () => inChunks(readFileSync(TREEBANK.dev)) } as never, {} as never);
  const sentences = [];
  for await (const sentence of readConllu(file)) {
    const entities = sentence.upos.map((tag) => (tag === 'NOUN' ? 'B-THING' : 'O'));
    const vectors = Float32Array.from({ length: 6 * sentence.words.length }, () => random.normal());
    sentences.push({ ...sentence, entities, vectors, label: `class ${random.below(3)}` });
  }
  return sentences;
}

async function* networksOn(folder: string, sentences) {
  const files = MODEL_FILES.map((name) => [name, { name, path: `${folder}/${name}`, sha256: name }]);
  const opened = openModel(Object.fromEntries(files));
  const model = { ...opened, config: { ...opened.config, dropout: 0, attentionDropout: 0 } };
  const [upos, relations, entities, label] = (['upos', 'relations', 'entities', 'label'] as const).map((kind) =>
    labelSet(sentences, kind),
  );
  const pairs = sentences.map((sentence) => ({ ...sentence, hypothesis: sentence.words.slice(0, 2) }));
  for (const [task, labels] of Object.entries({ upos, parse: relations, ner: entities, nli: label }))
    yield [`fine-tune ${task}`, await transformer(model, task, labels, task === 'nli' ? pairs : sentences)];
  const config = { hidden: 8, layers: 2, dropout: 0, upos, relations, entities, words: sentences[0].words };
  for (const task of ['upos', 'parse', 'ner'] as const)
    yield [`train-head ${task}`, recurrentNetwork(sentences, { ...config, task })];
}

/** The loss and gradients of one update of each network. The dropout that some heads always have is taken out. */
export async function measure(folder: string, options: RuntimeOptions) {
  await using runtime = await startRuntime(options);
  const sentences = await labelledSentences();
  const measured = {};
  for await (const [name, network] of networksOn(folder, sentences)) {
    const layout = trainingLayout(network, [...sentences.keys()], { batch: 8, mostSlots: 128, mayCut: false });
    const weights = { ...network.weights, ...headWeights(network) };
    const { inputs, loss } = trainingGraph(network, layout.grid);
    const train = { inputs, loss: (scope) => loss(Object.assign(scope, { isTraining: false })) };
    const session = await runtime.load(recordProgram({ weights, graphs: { train }, adam: ROBERTA_ADAM }));
    const spread = Object.entries(weights).map(([weight, spec]) => [weight, { ...spec, deviation: 0.3 }]);
    await session.write(drawWeights(Object.fromEntries(spread), new Random(2)));
    const [update] = shuffledUpdates(layout, new Random(3));
    const feeds = updateFeeds(network, sentences, update, layout.grid, new Random(4));
    measured[name] = await lossAndGradients(session, feeds);
  }
  return measured;
}
