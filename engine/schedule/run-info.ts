import { provenanceOf, type StageProvenance } from '../lineage/provenance.js';
import type { InputStage, RunInfo } from '../pipeline/stage.js';
import { readManifest, resultOf } from '../store/manifest.js';
import type { StageRun } from './stage-run.js';

/** What a stage's `check` and flow are told of the run that they are in. */
export function runInfoOf(stage: StageRun): RunInfo {
  const { store, info, emit } = stage.services;
  const provenance = (): StageProvenance[] => {
    const stages = stage.needs.flatMap(({ name, manifest }) =>
      manifest ? provenanceOf(store, name, manifest.id) : [],
    );
    return [...new Map(stages.map((one) => [one.name, one])).values()];
  };
  const from = stage.node.from.map(({ name, stage: { name: use }, kind, params }, at) => {
    return { name, folder: stage.edges[at].folder, use, kind, params: params as InputStage['params'] };
  });
  return {
    ...{ ...info, stage: stage.name, from, provenance },
    downloadsAtOnce: stage.resources?.downloads ?? stage.node.stage.downloadsAtOnce,
    note: (message) => emit({ type: 'note', stage: stage.name, message }),
    resultOf: ({ name, manifest }) => resultOf(store, readManifest(store, manifest), name),
  };
}
