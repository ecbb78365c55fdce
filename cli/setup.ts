import { callWithTensorFlow } from '../lib/model/runtime/child.js';
import { setUpTensorFlow } from '../lib/model/runtime/setup.js';
import { print, tell } from './terminal.js';

/** Sets TensorFlow up, and loads it once to show that it works. */
export async function setup({ prefix }: { prefix?: string }): Promise<void> {
  await setUpTensorFlow(tell, prefix);
  const runtime = new URL('../lib/model/runtime/tensorflow.js', import.meta.url);
  print(`Models will run on ${await callWithTensorFlow(runtime, 'describeDevice', [], tell)}.`);
}
