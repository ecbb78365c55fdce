import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseIfWhole, readIfPresent } from '../../lib/io/optional-files.js';
import type { Shard } from './values.js';

/** The shards that earlier attempts at a source task committed, so that a huge file is not encoded again from zero. */
export class Journal {
  #committed?: Map<number, Shard>;

  constructor(private readonly path: string) {}

  committed(index: number): Shard | undefined {
    this.#committed ??= new Map(
      (readIfPresent(this.path) ?? '').split('\n').flatMap((line) => {
        const entry = parseIfWhole<[number, Shard]>(line);
        return entry ? [entry] : [];
      }),
    );
    return this.#committed.get(index);
  }

  commit(index: number, shard: Shard): void {
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, `\n${JSON.stringify([index, shard])}`);
  }

  remove(): void {
    if (this.#committed) rmSync(this.path, { force: true });
  }
}
