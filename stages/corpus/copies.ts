import type { RecordBatch } from 'apache-arrow';
import type { Copy, CopyFinder, Scan } from '../../engine/lineage/follow.js';
import { TextBuilder } from '../../lib/arrow/builders.js';
import { stringAt, type TextColumn, textColumn } from '../../lib/arrow/columns.js';
import { forEachHash, type UnitSettings } from '../../lib/text/duplicates.js';
import { type BandKeys, type BandSettings, bandKeys } from '../../lib/text/minhash/bands.js';

/**
 * For `trace`: which document held the first copy of what `dedup` or `near-dedup` removed. The stages do not note it,
 * since a shard's key would then change with every file added before it. So the corpus is searched, a shard at a time.
 */

interface DedupSettings extends UnitSettings {
  readonly keep: 'first' | 'none';
}

/** Bounds the search of a cluster, whose first document nearly always turns up long before. */
const MOST_BAND_KEYS = 1_000_000;

function columnOf(texts: readonly string[]): TextColumn {
  const column = new TextBuilder();
  for (const text of texts) column.addString(text);
  return column.toColumn();
}

function copyAt(batch: RecordBatch, row: number, first = true): Copy {
  const [id, url] = ['id', 'url'].map((name) => stringAt(textColumn(batch, name), row));
  return { id, url, first };
}

/** For each text, the first other document that has it, or else the traced one, which must then repeat it. */
async function holdersOf(texts: readonly string[], settings: DedupSettings, scan: Scan): Promise<(Copy | undefined)[]> {
  const names: string[] = [];
  const wantedKeys = new Set<number>();
  forEachHash(columnOf(texts), { ...settings, unit: 'document' }, (key, middle, low) => {
    names.push(`${key} ${middle} ${low}`);
    wantedKeys.add(key);
  });
  const missing = new Set(names);
  const holders = new Map<string, Copy>();
  await scan((batch, ownRow) => {
    forEachHash(textColumn(batch, 'text'), settings, (key, middle, low, row) => {
      const name = wantedKeys.has(key) && `${key} ${middle} ${low}`;
      if (!name || !missing.has(name)) return;
      holders.set(name, copyAt(batch, row, row === ownRow || !holders.has(name)));
      if (row !== ownRow || settings.keep === 'first') missing.delete(name);
    });
    return missing.size === 0;
  });
  return names.map((name) => holders.get(name));
}

export const exactCopies: CopyFinder = async ({ text, lines }, settings: DedupSettings, { input, output }) => {
  // The first copy is the one that stayed, if any does.
  const scan = settings.keep === 'first' ? output : input;
  if (!scan) return {};
  if (settings.unit === 'line') return { lines: await holdersOf(lines, settings, scan) };
  return { document: (await holdersOf([text], settings, scan))[0] };
};

/** The band keys of a cluster's known members. */
class Cluster {
  readonly #highs = new Set<number>();
  readonly #keys = new Set<string>();

  constructor(private readonly bands: number) {}

  get size(): number {
    return this.#keys.size;
  }

  add({ high, low }: BandKeys, row: number): void {
    for (let at = row * this.bands; at < (row + 1) * this.bands && this.size < MOST_BAND_KEYS; at++) {
      this.#highs.add(high[at]);
      this.#keys.add(`${high[at]} ${low[at]}`);
    }
  }

  has({ high, low }: BandKeys, row: number): boolean {
    for (let at = row * this.bands; at < (row + 1) * this.bands; at++) {
      if (this.#highs.has(high[at]) && this.#keys.has(`${high[at]} ${low[at]}`)) return true;
    }
    return false;
  }
}

/** One document of a cluster stays. It may match only through others, so the cluster is widened until it does. */
export const nearCopies: CopyFinder = async ({ text }, settings: BandSettings, { input, output }) => {
  const cluster = new Cluster(settings.bands);
  cluster.add(bandKeys(columnOf([text]), settings), 0);
  let document: Copy | undefined;
  for (let searched = 0; !document && cluster.size > searched; ) {
    searched = cluster.size;
    await output?.((batch) => {
      const keys = bandKeys(textColumn(batch, 'text'), settings);
      for (let row = 0; row < batch.numRows && !document; row++)
        if (cluster.has(keys, row)) document = copyAt(batch, row);
      return document !== undefined;
    });
    if (document || !output) break;
    await input?.((batch) => {
      const keys = bandKeys(textColumn(batch, 'text'), settings);
      for (let row = 0; row < batch.numRows; row++) if (cluster.has(keys, row)) cluster.add(keys, row);
      return cluster.size >= MOST_BAND_KEYS;
    });
  }
  return { document };
};
