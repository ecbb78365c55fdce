import { memoised } from '../../algorithms/collections.js';
import type { Detection } from './detector.js';

/** A document's language from those of its lines: the one with the most bytes, and its mean probability over them. */
export class LanguageVotes {
  readonly #byRow = new Map<number, Map<number, { bytes: number; weighted: number }>>();

  add(row: number, { label, probability }: Detection, bytes: number): void {
    const vote = memoised(
      memoised(this.#byRow, row, () => new Map()),
      label,
      () => ({ bytes: 0, weighted: 0 }),
    );
    vote.bytes += bytes;
    // fastText's figure can pass 1 by a rounding term.
    vote.weighted += bytes * Math.min(1, probability);
  }

  /** One for each row that has a vote, in the order of their first votes. */
  winners(): Detection[] {
    return Array.from(this.#byRow.values(), (votes) => {
      const [label, { bytes, weighted }] = [...votes].reduce((best, vote) =>
        vote[1].bytes > best[1].bytes ? vote : best,
      );
      return { label, probability: weighted / bytes };
    });
  }
}
