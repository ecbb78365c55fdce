import { accessSync, constants, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { storedMetrics } from '../../api/stored-metrics.js';
import { pathSegment } from '../../engine/pipeline/outputs.js';
import type { RunEvent } from '../../engine/schedule/events.js';
import type { Run } from '../../engine/schedule/run.js';
import { groupBy, memoised } from '../../lib/algorithms/collections.js';
import { messageOf, UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { Curve } from './curve.js';

/** A name may hold anything, but must not lead out of the folder. `=` and `,` are common in the names of runs. */
function folderOf(name: string): string {
  return name.replace(/[^/=,]+/g, pathSegment);
}

/** The folder of `run --tensorboard`, with a sub-folder for each stage that reports figures, and in it one for each run. */
export class Board {
  readonly #curves = new Map<string, Curve>();
  readonly #failedStages = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly note: (stage: string, message: string) => void,
  ) {
    try {
      mkdirSync(folder, { recursive: true });
      accessSync(folder, constants.W_OK);
    } catch (error) {
      throw new UsageError(
        `--tensorboard needs a folder to write in, and ${shownPath(folder) || '""'} is none: ${messageOf(error)}`,
      );
    }
  }

  /** Never throws, since a curve that cannot be written is no reason to stop training. */
  hear(event: RunEvent, run: Run): void {
    const { stage } = event;
    if (this.#failedStages.has(stage)) return;
    try {
      if (event.type === 'metrics') this.#curve(stage, event.run).add(event);
      else if (event.type === 'finished') this.#complete(stage, run);
    } catch (error) {
      this.#failedStages.add(stage);
      this.note(stage, `its curves could not be written in ${shownPath(this.folder)}: ${messageOf(error)}`);
    }
  }

  /** Tasks that were cached have reported nothing, so their curves come from the stage's result. */
  #complete(stage: string, run: Run): void {
    const finished = run.stage(stage);
    if (!finished.node.stage.trains || !finished.result) return;
    for (const [name, log] of groupBy(storedMetrics(run.store, finished.result), (metrics) => metrics.run))
      this.#curve(stage, name).complete(log);
  }

  #curve(stage: string, run = ''): Curve {
    const folder = join(this.folder, folderOf(stage), folderOf(run));
    return memoised(this.#curves, folder, () => new Curve(folder));
  }

  close(): void {
    for (const curve of this.#curves.values()) curve.close();
  }
}
