import { z } from 'zod';
import { openSafetensors, type StoredTensor } from '../formats/safetensors.js';
import { MissingFile } from '../io/hub.js';
import { DataError } from '../messages/errors.js';
import { loadTokenizer, type TokenizerFile } from '../text/tokenizer/index.js';
import { encoderShapes, languageModelShapes, OUTPUT_BIAS, WORD_TABLE } from './architecture.js';
import { type NamedFile, readConfig, readJson } from './config-file.js';
import { CONFIG_FILE, type ModelToWrite, pickTensors, TOKENIZER_FILE, WEIGHTS_FILE } from './folder.js';

/** A published RoBERTa-type model, in any of the ways that transformers has saved one as safetensors. */

const INDEX_FILE = `${WEIGHTS_FILE}.index.json`;
/** Some word tables are padded to a round number of rows. A larger gap means another model's tokenizer. */
const MOST_SPARE_ROWS = 127;
/** A weight that is tied to another may be stored under either name. */
const TIED_NAMES = { [WORD_TABLE]: 'lm_head.decoder.weight', [OUTPUT_BIAS]: 'lm_head.decoder.bias' };

const indexSchema = z.object({
  weight_map: z.record(z.string(), z.string().regex(/^[^/\\]+\.safetensors$/, 'expected the name of a file beside it')),
});

export interface PublishedFiles<File> {
  readonly config: File;
  readonly tokenizer: File;
  readonly weights: readonly File[];
}

/** Asks for the small files first, so that a model of another kind is refused before its weights are fetched. */
export async function findPublishedFiles<File extends NamedFile>(
  source: string,
  find: (name: string) => Promise<File | undefined>,
): Promise<PublishedFiles<File>> {
  const need = async (name: string, fault: string): Promise<File> => {
    const file = await find(name);
    if (!file) throw new MissingFile(`${source} has no ${fault}`);
    return file;
  };
  const resave = 'Loading it in transformers and calling save_pretrained writes one';
  const config = await need(CONFIG_FILE, `${CONFIG_FILE}, so it is not a Hugging Face model`);
  readConfig(config);
  const tokenizer = await need(TOKENIZER_FILE, `${TOKENIZER_FILE}. ${resave}`);
  const single = await find(WEIGHTS_FILE);
  if (single) return { config, tokenizer, weights: [single] };
  const index = readJson(await need(INDEX_FILE, `${WEIGHTS_FILE}. ${resave}`), indexSchema);
  const weights: File[] = [];
  for (const name of new Set(Object.values(index.weight_map)))
    weights.push(await need(name, `${name}, which ${INDEX_FILE} lists`));
  return { config, tokenizer, weights };
}

/** A bare encoder is saved without the prefix, and early checkpoints have TensorFlow's names for layer norms. */
function usualName(name: string): string {
  return name
    .replace(/^(?=embeddings\.|encoder\.)/, 'roberta.')
    .replace(/\.gamma$/, '.weight')
    .replace(/\.beta$/, '.bias');
}

/** Checks that the files fit together. It keeps the encoder, and the language model's head if there is one. */
export async function openPublished(files: PublishedFiles<TokenizerFile>): Promise<ModelToWrite> {
  const { config, family, json } = readConfig(files.config);
  const { size } = (await loadTokenizer(files.tokenizer)).vocabulary;
  if (size > config.vocabulary || size < config.vocabulary - MOST_SPARE_ROWS) {
    throw new DataError(
      `${files.tokenizer.name} does not fit the weights: it has ${size} pieces, and they have ${config.vocabulary}`,
    );
  }
  const stored = new Map<string, StoredTensor>();
  for (const file of files.weights)
    for (const [name, tensor] of openSafetensors(file)) stored.set(usualName(name), tensor);
  for (const [name, tiedName] of Object.entries(TIED_NAMES)) {
    const tied = stored.get(tiedName);
    if (tied && !stored.has(name)) stored.set(name, tied);
  }
  const hasHead = stored.has(OUTPUT_BIAS) && json.tie_word_embeddings !== false;
  const shapes = hasHead ? languageModelShapes(config) : encoderShapes(config);
  const tensors = pickTensors(stored, shapes, files.weights.map(({ name }) => name).join(', '));
  return { config, family, head: hasHead ? 'ForMaskedLM' : 'Model', tensors, tokenizer: files.tokenizer };
}
