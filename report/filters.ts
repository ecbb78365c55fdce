import type { RecordBatch } from 'apache-arrow';
import { type Examination, examine, stageBehind } from '../api/examine.js';
import type { PipelineStatus, StageOutline, StageStatus } from '../api/status.js';
import { batchFromRows } from '../lib/arrow/batches.js';
import { messageOf, UserError } from '../lib/messages/errors.js';
import { documents } from '../schemas/corpus.js';
import { Quoter } from './examples.js';
import { documentSample } from './samples.js';

/** What the funnel and the cuts both need of a stage that gives documents. */

/** Judging a sample takes a filter some seconds. */
export const MOST_EXAMINED = 12;

export interface Evidence extends Examination {
  readonly sample: RecordBatch;
  /** Why the stage could not judge a sample. */
  readonly obstacle?: string;
}

export interface Findings {
  readonly quoter: Quoter;
  /** What each of its reasons means. */
  readonly meanings: Readonly<Record<string, string>>;
  /** Set for a finished stage that has cuts. */
  readonly evidence?: Evidence;
}

/** Finds out about one stage at a time, so that only one sample is in memory. */
export class Examiner {
  #examined = 0;

  constructor(
    private readonly status: PipelineStatus,
    private readonly nodes: readonly StageOutline[],
  ) {}

  async findingsOn(stage: StageStatus): Promise<Findings> {
    const { status } = this;
    const { manifest, node } = stage;
    const { cuts, reasons = {} } = (manifest && (await stageBehind(manifest))) ?? {};
    const findings = { quoter: new Quoter(stage, status, this.nodes), meanings: reasons };
    if (!cuts || !manifest) return findings;
    const none = { sample: batchFromRows(documents, []), cuts: [], rejects: [] };
    const hindered = (obstacle: string): Findings => ({ ...findings, evidence: { ...none, obstacle } });
    if (++this.#examined > MOST_EXAMINED)
      return hindered(`a report examines ${MOST_EXAMINED} filters at most. Name this stage to see its cuts`);
    const sample = await documentSample(status.inputOf(node), status.store);
    if (!sample) return hindered('its input is not stored. Give that stage "store: true", if need be in a --trial');
    if (sample.numRows === 0) return findings;
    try {
      const examination = await examine(cuts, manifest, sample, status.store, status.context.folder);
      return { ...findings, evidence: { ...examination, sample } };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return hindered(messageOf(error));
    }
  }
}
