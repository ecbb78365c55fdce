import { rmSync } from 'node:fs';
import { layOut } from '../engine/store/folder.js';
import { checkStored, finishedStage, type PipelineOptions } from '../library/open.js';
import { schemas } from '../schemas/kinds.js';
import { print } from './terminal.js';

export async function path(file: string, name: string, options: PipelineOptions): Promise<void> {
  const finished = await finishedStage(file, name, options);
  const { store, result } = finished;
  checkStored(finished);
  const { trial } = options;
  print(layOut(store, trial ? { ...result, meta: { ...result.meta, trial } } : result, schemas[result.kind]));
  rmSync(store.temporaryFolder, { recursive: true, force: true });
}
