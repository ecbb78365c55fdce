/** How often each value occurs. Token counts take few distinct values, so this stays small on any corpus. */
export class Histogram {
  readonly counts = new Map<number, number>();
  total = 0;

  add(value: number, count = 1): void {
    this.counts.set(value, (this.counts.get(value) ?? 0) + count);
    this.total += count;
  }

  /** The nearest-rank percentile: the least value with at least that share at or below it. */
  percentile(percent: number): number | undefined {
    let rank = Math.ceil((percent * this.total) / 100);
    for (const [value, count] of [...this.counts].sort(([first], [second]) => first - second)) {
      rank -= count;
      if (rank <= 0) return value;
    }
    return undefined;
  }
}
