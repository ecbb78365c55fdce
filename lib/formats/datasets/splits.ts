import { sum } from '../../algorithms/collections.js';
import { Random } from '../../algorithms/random.js';
import { type Sentence, SPLITS, type Split } from './sentence.js';

/** The two ways in which the sentences of one file are dealt to splits. */

export type Prefixes = Partial<Record<Split, string[]>>;
export type Shares = Partial<Record<Split, number>>;

/** The split with the longest prefix of an id. */
export function splitByPrefix(id: string, prefixes: Prefixes): Split | undefined {
  let best: { name?: Split; length: number } = { length: -1 };
  for (const name of SPLITS) {
    for (const prefix of prefixes[name] ?? []) {
      if (prefix.length > best.length && id.startsWith(prefix)) best = { name, length: prefix.length };
    }
  }
  return best.name;
}

/** The words and the seed alone decide, so the order of rows does not matter, and copies fall on the same side. */
export function splitByShare({ words, hypothesis = [] }: Sentence, shares: Shares, seed: number): Split {
  const content = Buffer.from([...words, ...hypothesis].join(' ').normalize().toLowerCase());
  let draw = new Random(seed, content).float() * sum(SPLITS, (name) => shares[name] ?? 0);
  const names = SPLITS.filter((name) => shares[name]);
  for (const name of names.slice(0, -1)) {
    draw -= shares[name] ?? 0;
    if (draw < 0) return name;
  }
  return names[names.length - 1];
}
