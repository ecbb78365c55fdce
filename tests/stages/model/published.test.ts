import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../../lib/algorithms/random.js';
import { writeSafetensors } from '../../../lib/formats/safetensors.js';
import { readConfig } from '../../../lib/model/config-file.js';
import { transformer } from '../../../lib/model/downstream/transformer.js';
import { encoderShapes } from '../../../lib/model/encoder.js';
import { asTensors, MODEL_FILES, openModel } from '../../../lib/model/folder.js';
import { randomWeights } from '../../../lib/model/weights.js';
import { Project } from '../../support/project.js';
import { sentencePieceModel } from '../../support/tokenizers.js';

const SHAPE = { num_hidden_layers: 1, hidden_size: 8, num_attention_heads: 2, intermediate_size: 8, vocab_size: 12 };
const PIECES = sentencePieceModel({ '▁': -2, '▁brie': -3, s: -3 });
const WORDS = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]', 'brie', '##s', 'ete'].join('\r\n');

const project = new Project(undefined, { 'text.txt': 'Été bries' });

/** A folder whose weights are saved without their prefix, as those of a bare encoder are. */
function publish(name: string, config: object, files: Record<string, string | Buffer>) {
  project.write(`${name}/config.json`, JSON.stringify({ ...SHAPE, ...config }));
  for (const [file, content] of Object.entries(files)) project.write(`${name}/${file}`, content);
  const shapes = encoderShapes(readConfig({ path: project.at(`${name}/config.json`), name }).config);
  const tensors = [...asTensors(randomWeights(shapes, new Random(1)), shapes)];
  const bare = tensors.map(([weight, tensor]) => [weight.replace(/^\w+\./, ''), tensor]);
  writeSafetensors(project.at(`${name}/model.safetensors`), new Map(bare));
  return {
    [name]: { use: 'pretrained', path: name },
    [`${name}-ids`]: { use: 'tokenize', from: 'text', tokenizer: name },
  };
}

test('a model without a tokenizer.json gets the ids that its weights expect', async () => {
  const sentenceModel = { 'vocab.txt': WORDS, 'sentence_bert_config.json': '{"max_seq_length": 9}' };
  project.stages({
    text: { use: 'read', files: 'text.txt' },
    ...publish('camembert', { model_type: 'camembert' }, { 'sentencepiece.bpe.model': PIECES }),
    ...publish('xlm', { model_type: 'xlm-roberta' }, { 'sentencepiece.bpe.model': PIECES }),
    ...publish('bert', { model_type: 'bert', architectures: ['BertModel'] }, sentenceModel),
  });
  await project.run();
  const idsOf = async (name: string) => (await project.cat(`${name}-ids`))[0].ids;
  assert.equal(await idsOf('camembert'), [7, 3, 8, 9]);
  assert.equal(await idsOf('xlm'), [4, 3, 5, 6]);
  assert.equal(await idsOf('bert'), [7, 5, 6]);
  const settings = JSON.parse(readFileSync(join(await project.path('bert'), 'tokenizer_config.json'), 'utf8'));
  assert.is(settings.model_max_length, 9);
});

test("a pair has BERT's one separator, and its second text has the second token type", async () => {
  const folder = await project.path('bert');
  const files = MODEL_FILES.map((name) => [name, { path: join(folder, name), name, sha256: folder }]);
  const pair = { words: ['bries'], hypothesis: ['été'] };
  const network = await transformer(openModel(Object.fromEntries(files)), 'nli', ['a', 'b'], [pair]);
  const [window] = network.windows(0, 10);
  const { types } = network.feed([{ ...window, slot: 1 }], { rows: 1, length: 8 });
  assert.equal([...types], [0, 0, 0, 0, 0, 1, 1, 0]);
});

test('what is not implemented is refused by name, with no look at the weights', async () => {
  const faults = {
    model_type: { model_type: 'deberta-v2' },
    hidden_act: { model_type: 'bert', hidden_act: 'relu' },
    position_embedding_type: { model_type: 'bert', position_embedding_type: 'alibi' },
    auto_map: { model_type: 'bert', auto_map: { AutoModel: 'custom.Model' } },
    attention_bias: { model_type: 'modernbert', attention_bias: true },
    classifier_activation: { model_type: 'modernbert', classifier_activation: 'silu' },
    rope_parameters: { model_type: 'modernbert', rope_parameters: { full_attention: { rope_type: 'yarn' } } },
  };
  for (const [name, config] of Object.entries(faults))
    project.write(`${name}/config.json`, JSON.stringify({ ...SHAPE, ...config }));
  project.stages(Object.fromEntries(Object.keys(faults).map((path) => [path, { use: 'pretrained', path }])));
  const told = await project.fail(1, '--keep-going');
  for (const name of Object.keys(faults)) assert.match(told, `${name}/config.json: ${name}`);
});

test.run();
