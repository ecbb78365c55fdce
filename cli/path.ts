import type { PipelineOptions } from '../api/open.js';
import { fetchAll, finishedStage, openStoredResult, readableShards } from '../api/results.js';
import { layOut } from '../engine/store/folder.js';
import type { Input } from '../engine/task/values.js';
import { rejects } from '../schemas/corpus.js';
import { type Kind, schemas } from '../schemas/kinds.js';
import { print } from './terminal.js';

/** These kinds of stage are opened for their rows, and only carry their tokenizer along. */
const ROW_KINDS: readonly Kind[] = ['tokens', 'sequences', 'masked-sequences'];

/** pandas and Spark take every file of a folder for Parquet, unless its name begins with an underscore. */
function withCarriedFilesHidden(result: Input): Input {
  if (!ROW_KINDS.includes(result.kind)) return result;
  return {
    ...result,
    files: Object.fromEntries(Object.entries(result.files).map(([name, file]) => [`_${name}`, file])),
  };
}

export async function path(
  file: string,
  name: string,
  options: PipelineOptions & { rejected?: boolean },
): Promise<void> {
  const finished = await finishedStage(file, name, options);
  const { store, manifest } = finished;
  const result = options.rejected
    ? { shards: readableShards(finished, true), files: {}, meta: { rejected: true } }
    : withCarriedFilesHidden(openStoredResult(finished));
  await fetchAll(store, [...result.shards, ...Object.values(result.files)]);
  const schema = options.rejected ? rejects : schemas[manifest.kind];
  const { trial } = manifest.definition;
  print(layOut(store, trial ? { ...result, meta: { ...result.meta, trial } } : result, schema));
  store.removeTemporaries();
}
