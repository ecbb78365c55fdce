import { lazy } from '../../algorithms/collections.js';
import { KernelMemory, Scratch } from '../../kernels/memory.js';

/** A dump is nearly all page text, which an XML parser would read a character at a time. */

interface Kernel {
  readonly lineFeeds: { value: number };
  unescapeText(start: number, end: number, output: number): number;
}

const started = lazy(() => {
  const memory = new KernelMemory();
  return { memory, kernel: memory.start<Kernel>('xml-text'), input: new Scratch(memory), output: new Scratch(memory) };
});

/**
 * The bytes that some text between tags stands for, valid until the next call. Gives nothing if the text has what
 * MediaWiki never writes there, such as a control character or a numeric entity, or if it ends inside an entity.
 */
export function unescapedText(xml: Uint8Array): { bytes: Uint8Array; lineFeeds: number } | undefined {
  const { memory, kernel, input, output } = started();
  const [start, to] = [input.hold(xml), output.reserve(xml.length)];
  memory.bytes[start + xml.length] = 0;
  const length = kernel.unescapeText(start, start + xml.length, to);
  return length < 0 ? undefined : { bytes: memory.bytes.subarray(to, to + length), lineFeeds: kernel.lineFeeds.value };
}
