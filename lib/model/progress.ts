import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseIfWhole, readIfPresent } from '../io/optional-files.js';

/** How far a training run has come, written beside its checkpoints for the report. Checkpoints are too rare for that. */

/** The dot keeps it from passing for a checkpoint. */
const FILE = '.progress';

export interface TrainingProgress {
  readonly unit: 'step' | 'epoch';
  readonly done: number;
  readonly total: number;
  /** The rows of its log so far, or its epochs. */
  readonly log: readonly object[];
  /** When it was written, in milliseconds since 1970. */
  readonly time: number;
}

export function writeProgress(folder: string, progress: Omit<TrainingProgress, 'time'>): void {
  const path = join(folder, FILE);
  writeFileSync(`${path}.partial`, JSON.stringify({ ...progress, time: Date.now() }));
  renameSync(`${path}.partial`, path);
}

export function readProgress(folder: string): TrainingProgress | undefined {
  return parseIfWhole<TrainingProgress>(readIfPresent(join(folder, FILE)));
}
