export function sum<Item>(items: Iterable<Item>, measure: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += measure(item);
  return total;
}

export function mean(values: readonly number[]): number {
  return sum(values, (value) => value) / values.length;
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The value under `key`, made on first use. */
export function memoised<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as Value;
}

/** Like `Promise.all`, but a failure is thrown only once the others have ended, so their work is not cut short. */
export async function allEnded<Value>(promises: readonly Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/**
 * Like `allEnded` over every item, but with at most `size` under way. More are started once half have ended, so that
 * whoever does the work gets them in large lots.
 */
export async function forEachInWaves<Item>(
  items: Iterable<Item>,
  size: number,
  start: (item: Item) => Promise<void>,
): Promise<void> {
  const errors: unknown[] = [];
  let underWay = 0;
  let onEnd = (): void => {};
  const untilAtMost = (most: number): Promise<void> =>
    new Promise((resolve) => {
      onEnd = () => underWay <= most && resolve();
      onEnd();
    });
  for (const item of items) {
    if (underWay >= size) await untilAtMost(size / 2);
    underWay++;
    start(item)
      .catch((error) => {
        errors[0] ??= error;
      })
      .finally(() => {
        underWay--;
        onEnd();
      });
  }
  await untilAtMost(0);
  if (errors.length > 0) throw errors[0];
}

/** Makes a value when it is first asked for. */
export function lazy<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}
