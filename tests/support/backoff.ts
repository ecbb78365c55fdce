/** The textbook backoff model, on strings: an oracle for the tables and the ARPA files. */

export type Entries = Map<string, { probability: number; backoff: number }>;

export function entriesOf(arpa: string): Entries {
  const rows = arpa.split('\n').map((line) => line.split('\t'));
  return new Map(
    rows
      .filter((fields) => fields.length > 1)
      .map(([probability, gram, backoff = 0]) => [
        gram,
        { probability: Number(probability), backoff: Number(backoff) },
      ]),
  );
}

/** The base-10 log probability of the last word, after the others. */
export function scoreWord(entries: Entries, gram: string[]): number {
  const backoff = entries.get(gram.slice(0, -1).join(' '))?.backoff ?? 0;
  return entries.get(gram.join(' '))?.probability ?? backoff + scoreWord(entries, gram.slice(1));
}

export function scoreSentence(entries: Entries, words: string[]) {
  const known = ['<s>', ...words.map((word) => (entries.has(word) ? word : '<unk>')), '</s>'];
  let total = 0;
  for (let end = 2; end <= known.length; end++) total += scoreWord(entries, known.slice(Math.max(0, end - 6), end));
  return total;
}
