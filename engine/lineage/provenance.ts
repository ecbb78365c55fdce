import { readList } from '../store/documents.js';
import { readManifest, type SourceFile } from '../store/manifest.js';
import type { Counts } from '../store/record.js';
import type { Store } from '../store/store.js';
import type { Json } from '../task/values.js';

/** What made a result, from its manifest and those above it. */

export interface StageProvenance {
  readonly name: string;
  readonly manifest: string;
  readonly use: string;
  readonly version: number;
  /** The versions of affinage that ran its tasks. */
  readonly affinage: readonly string[];
  readonly code?: string;
  readonly imports?: string;
  readonly trial?: number;
  readonly parameters: Readonly<Record<string, Json>>;
  /** An input has no `manifest` if a store of format 1 had not kept its result. */
  readonly inputs: readonly { parameter: string; name: string; folder?: string; manifest?: string }[];
  readonly sources: readonly SourceFile[];
  readonly rows_in: number;
  readonly rows: number;
  readonly size: number;
  readonly dropped: Counts;
  readonly counts: Readonly<Record<string, Counts>>;
}

/** Each stage comes after those that it read, so the one asked for is last. */
export function provenanceOf(store: Store, name: string, id: string): StageProvenance[] {
  const stages = new Map<string, StageProvenance>();
  const visit = (name: string, id: string): void => {
    if (stages.has(`${id} ${name}`)) return;
    const { definition, inputs, totals, releases, ...manifest } = readManifest(store, id);
    for (const input of inputs) if (input.manifest) visit(input.name, input.manifest);
    const { use, version, code, imports, trial, settings } = definition;
    const sources = [...readList(store, manifest.sources)];
    const ofFiles = new Set(sources.map(({ parameter }) => parameter));
    const { rowsIn, rows, size, dropped, counts } = totals;
    stages.set(`${id} ${name}`, {
      ...{ name, manifest: id, use, version, affinage: releases, code, imports, trial },
      parameters: Object.fromEntries(Object.entries(settings).filter(([parameter]) => !ofFiles.has(parameter))),
      inputs: inputs.map(({ digest: _, ...input }) => input),
      ...{ sources, rows_in: rowsIn, rows, size, dropped, counts },
    });
  };
  visit(name, id);
  return [...stages.values()];
}
