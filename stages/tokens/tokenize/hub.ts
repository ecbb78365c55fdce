import { z } from 'zod';
import type { Flow } from '../../../engine/pipeline/stage.js';
import type { FileRef } from '../../../engine/task/values.js';
import { MissingFile } from '../../../lib/io/hub.js';
import { readJson } from '../../../lib/model/config-file.js';
import { TOKENIZER_CONFIG_FILE, TOKENIZER_FILE } from '../../../lib/model/folder.js';
import { findHubFiles } from '../../model/hub-files.js';

/** A tokenizer from the Hugging Face hub, where a second file names its start and end tokens. */

type Marker = boolean | string | undefined;

interface Wanted {
  readonly revision: string;
  readonly bos?: Marker;
  readonly eos?: Marker;
}

/** Older files give a token as an object. */
const token = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]).nullish();
const tokenizerConfig = z.object({ bos_token: token, eos_token: token });

/** The tokenizer, and in place of `bos: true` and `eos: true` the tokens that its repository names. */
export async function hubTokenizer(
  flow: Flow<Wanted>,
  hub: string,
): Promise<{ tokenizer: FileRef; bos: Marker; eos: Marker }> {
  const { revision, bos, eos } = flow.params;
  const needsConfig = bos === true || eos === true;
  const { tokenizer, config } = await findHubFiles<{ tokenizer: FileRef; config?: FileRef }>(flow, {
    hub,
    revision,
    first: TOKENIZER_FILE,
    optional: [TOKENIZER_CONFIG_FILE],
    async pick(source, find) {
      const tokenizer = await find(TOKENIZER_FILE);
      if (tokenizer) return { tokenizer, config: needsConfig ? await find(TOKENIZER_CONFIG_FILE) : undefined };
      const advice = 'Loading its tokenizer in transformers and calling save_pretrained writes one';
      throw new MissingFile(`${source} has no ${TOKENIZER_FILE}. ${advice}`);
    },
    isWhole: ({ config }) => !needsConfig || config !== undefined,
  });
  const named = config && readJson(config, tokenizerConfig);
  return {
    tokenizer: { ...tokenizer, name: hub },
    bos: bos === true ? named?.bos_token || true : bos,
    eos: eos === true ? named?.eos_token || true : eos,
  };
}
