import { readFileSync } from 'node:fs';
import { run } from '../../../dist/api/index.js';
import { data, project, python, type Row, same } from '../harness.js';
import { treebankFile } from '../tuned.js';

/** TensorBoard reads our curves, the hub's library reads our cards, and transformers loads the exported folders. */

interface Readings {
  readonly curves: Record<string, Record<string, [step: number, value: number][]>>;
  readonly models: { unmatched: string[]; answers: number; card: object; scores: [string, string, number][] }[];
}

const TAGGER_RUN = 'tagger/learning-rate=0.001,batch=8,seed=1';

function stages(): object {
  const [train, dev, test] = ['train', 'dev', 'test'].map(treebankFile);
  return {
    text: { use: 'read', files: 'sentences.txt' },
    french: { use: 'language-filter', from: 'text', language: 'fr' },
    tokens: { use: 'tokenize', from: 'french', tokenizer: data('models/camembert-tokenizer/tokenizer.json') },
    packed: { use: 'pack', from: 'tokens', length: 64, validation: 0.05 },
    masked: { use: 'mask', from: 'packed' },
    shards: { use: 'shard', from: 'masked' },
    model: { use: 'train', from: 'shards', size: 'tiny', steps: 6, batch: 4, 'log-every': 2 },
    treebank: { use: 'dataset', train, dev, test, limit: 60 },
    tagger: { use: 'fine-tune', from: 'treebank', model: 'model', 'learning-rate': 1e-3, batch: 8, epochs: 2 },
    score: { use: 'score', from: 'tagger' },
    'model-folder': { use: 'export', from: 'model', to: 'exported-model' },
    'tagger-folder': { use: 'export', from: 'tagger', to: 'exported-tagger' },
  };
}

export default async function* check(): AsyncIterable<Row> {
  const sentences = readFileSync(treebankFile('train'), 'utf8').match(/(?<=^# text = ).*/gm) ?? [];
  project.write('sentences.txt', sentences.join('\n'));
  project.stages(stages());
  await project.run('--tensorboard', 'board');
  const { curves, models } = python<Readings>('handing_on', {
    board: project.at('board'),
    folders: ['exported-model', 'exported-tagger'].map((name) => project.at(name)),
  });

  const log = await project.cat('model');
  for (const name of ['loss', 'validation_loss', 'tokens']) {
    const ours = log.map((row) => [row.step, Math.fround(row[name])]);
    yield same(`TensorBoard: ${name} of train`, ours, curves.model[name]);
  }
  const heard: number[][] = [];
  await run(project.at('pipeline.yaml'), {
    artifacts: project.at('artifacts'),
    stages: ['tagger'],
    force: true,
    onEvent: (event) => event.type === 'metrics' && heard.push([event.step, Math.fround(event.values.dev_upos)]),
  });
  yield same('TensorBoard: dev_upos of fine-tune, as onEvent hears it', heard, curves[TAGGER_RUN].dev_upos);

  for (const [at, pipeline_tag] of ['fill-mask', 'token-classification'].entries()) {
    const { unmatched, answers, card } = models[at];
    yield same(`transformers, exported ${pipeline_tag}: missing or unused weights`, unmatched, []);
    yield same(`transformers, exported ${pipeline_tag}: its pipeline answers`, answers > 0, true);
    const fields = { library_name: 'transformers', pipeline_tag, language: ['fr'] };
    yield same(`huggingface_hub: the card of ${pipeline_tag}`, fields, card);
  }
  const scores = (await project.cat('score')).map(({ split, metric, value }) => [
    split,
    metric,
    Number(value.toFixed(2)),
  ]);
  yield same("huggingface_hub: the card's scores", scores, models[1].scores);
}
