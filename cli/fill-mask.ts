import type { Result } from '../engine/task/values.js';
import type { Guess } from '../lib/model/fill-mask.js';
import type { RuntimeOptions } from '../lib/model/runtimes/options.js';
import { callWithRuntime } from '../lib/model/runtimes/start.js';
import { print, tell } from './terminal.js';

/** Prints the likeliest pieces for each <mask>, one a line, with an empty line between masks. */
export async function fillMask(
  model: Result,
  text: string,
  { top, runtime, device }: { top: number } & RuntimeOptions,
): Promise<void> {
  const module = new URL('../lib/model/fill-mask.js', import.meta.url);
  const masks = await callWithRuntime<Guess[][]>(
    module,
    'guessMasks',
    [model.files, text, top],
    { runtime, device },
    tell,
  );
  const blocks = masks.map((guesses) =>
    guesses.map(({ probability, word, sentence }) => `${probability.toFixed(4)}\t${word}\t${sentence}`).join('\n'),
  );
  print(blocks.join('\n\n'));
}
