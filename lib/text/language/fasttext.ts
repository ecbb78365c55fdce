import { memoised } from '../../algorithms/collections.js';
import type { TextColumn } from '../../arrow/columns.js';
import { type FastTextModel, readFastText } from '../../formats/fasttext.js';
import { KernelMemory, Scratch, type SharedMemory, type Variables } from '../../kernels/memory.js';
import { dictionary, wordCache } from '../../kernels/tables.js';
import { heldOnce } from '../../system/held-once.js';
import { type Detection, type Detector, UNDETECTED } from './detector.js';
import { type OutputLayer, type OutputWeights, outputLayer } from './output-layer.js';

/**
 * fastText's prediction (Joulin et al. 2016), on UTF-8 bytes. A text is one line: it always ends with the end token,
 * and an LF inside it is a space. Rows are summed word by word, so probabilities differ in their last bits.
 * lib/kernels/assembly/language.ts does the summing, and describes the tables that are laid out here.
 */

interface Kernel {
  indexWords(): void;
  embed(text: number, length: number, hashes: number): number;
}

/** A model with its tables laid out. It can be posted to other threads, which then read the same memory. */
export interface SharedClassifier extends OutputWeights {
  readonly memory: SharedMemory;
  readonly variables: Variables;
}

const FLOAT_BYTES = 4;
const LANE_GROUP_BYTES = 64;
const CACHE_BYTES = 12 << 20;
/** Enough for the kernel's list of words in hand, and for its list of rows. */
const LIST_BYTES = 4096;

function spellingsOf({ words }: FastTextModel): TextColumn {
  const offsets = new Int32Array(words.length + 1);
  for (let row = 0; row < words.length; row++) offsets[row + 1] = offsets[row] + words[row].length;
  return { values: Buffer.from(words.join(''), 'latin1'), offsets };
}

function pruningTables({ memory, buckets, keptBuckets: pairs }: FastTextModel): Variables {
  if (!pairs) return {};
  const rowOf = new Map<number, number>();
  for (let at = 0; at < pairs.length; at += 2) rowOf.set(pairs[at], pairs[at + 1]);
  const kept = Int32Array.from(rowOf.keys()).sort();
  const groups = new Int32Array(2 * Math.ceil(buckets / 32));
  for (let rank = kept.length - 1; rank >= 0; rank--) {
    const group = 2 * (kept[rank] >> 5);
    groups[group] |= 1 << (kept[rank] & 31);
    groups[group + 1] = rank;
  }
  return { keptBits: memory.place(groups), keptRows: memory.place(kept.map((bucket) => rowOf.get(bucket) as number)) };
}

export function readClassifier(path: string, name: string): SharedClassifier {
  const model = readFastText(path, name);
  const { memory, input, dimensions, buckets, shortestNgram, longestNgram, wordNgrams } = model;
  const rowBytes = FLOAT_BYTES * dimensions;
  const sumBytes = Math.ceil(rowBytes / LANE_GROUP_BYTES) * LANE_GROUP_BYTES;
  const variables = {
    ...{ input, rowBytes, sumBytes, buckets, shortestNgram, longestNgram, wordNgrams },
    ...dictionary(memory, spellingsOf(model)),
    ...pruningTables(model),
  };
  memory.start<Kernel>('language', variables).indexWords();
  const { loss, labels, labelCounts } = model;
  const output = memory.view(Float32Array, memory.place(model.output), model.output.length);
  return { memory: memory.share(), variables, loss, dimensions, labels, labelCounts, output };
}

/** It is for one thread, and has a word cache of its own. */
export class FastTextDetector implements Detector {
  readonly labels: readonly string[];
  readonly #kernel: Kernel;
  readonly #output: OutputLayer;
  readonly #text: Scratch;
  /** For the line's words, if the model has word n-grams. */
  readonly #hashes?: Scratch;
  readonly #hidden: Float32Array;
  #isDetected = false;

  constructor(classifier: SharedClassifier) {
    const memory = KernelMemory.shared(classifier.memory);
    const { sumBytes, wordNgrams } = classifier.variables;
    const hidden = memory.allocate(sumBytes);
    this.labels = classifier.labels;
    this.#output = outputLayer(classifier);
    this.#text = new Scratch(memory);
    if (wordNgrams > 1) this.#hashes = new Scratch(memory);
    this.#hidden = memory.view(Float32Array, hidden, classifier.dimensions);
    this.#kernel = memory.start<Kernel>('language', {
      ...classifier.variables,
      ...wordCache(memory, CACHE_BYTES, sumBytes),
      hidden,
      partial: memory.allocate(2 * sumBytes),
      words: memory.allocate(LIST_BYTES),
      listed: memory.allocate(LIST_BYTES),
    });
  }

  detect(bytes: Uint8Array, start: number, end: number): Detection {
    // A word takes two bytes or more with its space, and its hash four.
    const hashes = this.#hashes?.reserve(2 * (end - start) + 8) ?? 0;
    const text = this.#text.hold(bytes.subarray(start, end));
    this.#isDetected = this.#kernel.embed(text, end - start, hashes) > 0;
    return this.#isDetected ? this.#output.likeliest(this.#hidden) : UNDETECTED;
  }

  probabilityOf(label: number): number {
    return this.#isDetected ? this.#output.probabilityOf(label, this.#hidden) : 0;
  }
}

const detectors = new Map<string, Promise<FastTextDetector>>();

/** This thread's detector for a file, which is read once for all the tasks and workers of a run. */
export function loadDetector(file: { path: string; name: string; sha256: string }): Promise<FastTextDetector> {
  const read = async (): Promise<SharedClassifier> => readClassifier(file.path, file.name);
  return memoised(detectors, file.sha256, async () => new FastTextDetector(await heldOnce(file.sha256, read)));
}
