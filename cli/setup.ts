import { callWithTensorFlow } from '../lib/model/runtime/child.js';
import { setUpTensorFlow } from '../lib/model/runtime/setup.js';

export function tell(message: string): void {
  process.stderr.write(`${message}\n`);
}

/** Sets TensorFlow up, and loads it once to show that it works. */
export async function setup({ prefix }: { prefix?: string }): Promise<void> {
  await setUpTensorFlow(tell, prefix);
  const runtime = new URL('../lib/model/runtime/tensorflow.js', import.meta.url);
  process.stdout.write(`Models will run on ${await callWithTensorFlow(runtime, 'describeDevice', [], tell)}.\n`);
}
