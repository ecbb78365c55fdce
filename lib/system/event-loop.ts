import { setImmediate } from 'node:timers/promises';

const LONGEST_BUSY_MS = 50;
let lastYield = performance.now();

/** Awaited in long loops of synchronous work, so that Ctrl-C, progress and idle workers get their turn. */
export async function yieldToEventLoop(): Promise<void> {
  if (performance.now() - lastYield < LONGEST_BUSY_MS) return;
  await setImmediate();
  lastYield = performance.now();
}
