import { readArpa } from '../../formats/arpa-reader.js';
import { readNgramFile } from '../../formats/ngram-file.js';
import { heldOnce } from '../../system/held-once.js';
import { NgramModel } from './model.js';

export interface ModelFile {
  readonly path: string;
  readonly name: string;
  readonly sha256: string;
}

/** From affinage's own format, or from ARPA. */
export async function readModel(file: ModelFile): Promise<NgramModel> {
  return readNgramFile(file) ?? (await readArpa(file));
}

let last: { sha256: string; model: Promise<NgramModel> } | undefined;

/** The same, read once for all the tasks and workers of a run. Models are large, so only the last one is kept. */
export function loadModel(file: ModelFile): Promise<NgramModel> {
  const { sha256 } = file;
  if (last?.sha256 !== sha256)
    last = { sha256, model: heldOnce(sha256, async () => (await readModel(file)).share()).then(NgramModel.from) };
  return last.model;
}
