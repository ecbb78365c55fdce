import type { TextColumn } from '../../arrow/columns.js';
import type { FastTextModel } from '../../formats/fasttext.js';
import { type KernelMemory, Scratch, type Variables } from '../../kernels/memory.js';
import { dictionary, wordCache } from '../../kernels/tables.js';
import { type Detection, type Detector, UNDETECTED } from './detector.js';
import { type OutputLayer, outputLayer } from './output-layer.js';

/**
 * fastText's prediction (Joulin et al. 2016), on UTF-8 bytes. A text is one line: it always ends with the end token,
 * and an LF inside it is a space. Rows are summed word by word, so probabilities differ in their last bits.
 * lib/kernels/assembly/language.ts does the summing, and describes the tables that are laid out here.
 */

interface Kernel {
  indexWords(): void;
  embed(text: number, length: number, hashes: number): number;
}

const FLOAT_BYTES = 4;
const LANE_GROUP_BYTES = 64;
const CACHE_BYTES = 12 << 20;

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

export class FastTextDetector implements Detector {
  readonly labels: readonly string[];
  readonly #memory: KernelMemory;
  readonly #kernel: Kernel;
  readonly #output: OutputLayer;
  readonly #text: Scratch;
  /** For the line's words, if the model has word n-grams. */
  readonly #hashes?: Scratch;
  readonly #hiddenAddress: number;
  #hidden: Float32Array = new Float32Array(0);
  #isDetected = false;

  constructor(private readonly model: FastTextModel) {
    const { memory, input, dimensions, buckets, shortestNgram, longestNgram, wordNgrams } = model;
    const rowBytes = FLOAT_BYTES * dimensions;
    const sumBytes = Math.ceil(rowBytes / LANE_GROUP_BYTES) * LANE_GROUP_BYTES;
    this.labels = model.labels;
    this.#memory = memory;
    this.#output = outputLayer(model);
    this.#text = new Scratch(memory);
    if (wordNgrams > 1) this.#hashes = new Scratch(memory);
    this.#hiddenAddress = memory.allocate(sumBytes);
    this.#kernel = memory.start<Kernel>('language', {
      ...{ input, rowBytes, sumBytes, buckets, shortestNgram, longestNgram, wordNgrams },
      ...dictionary(memory, spellingsOf(model)),
      ...pruningTables(model),
      ...wordCache(memory, CACHE_BYTES, sumBytes),
      hidden: this.#hiddenAddress,
      partial: memory.allocate(2 * sumBytes),
    });
    this.#kernel.indexWords();
  }

  detect(bytes: Uint8Array, start: number, end: number): Detection {
    // A word takes two bytes or more with its space, and its hash four.
    const hashes = this.#hashes?.reserve(2 * (end - start) + 8) ?? 0;
    const text = this.#text.hold(bytes.subarray(start, end));
    this.#isDetected = this.#kernel.embed(text, end - start, hashes) > 0;
    if (!this.#isDetected) return UNDETECTED;
    // The view is emptied whenever the memory grows.
    if (this.#hidden.length === 0) {
      this.#hidden = this.#memory.view(Float32Array, this.#hiddenAddress, this.model.dimensions);
    }
    return this.#output.likeliest(this.#hidden);
  }

  probabilityOf(label: number): number {
    return this.#isDetected ? this.#output.probabilityOf(label, this.#hidden) : 0;
  }
}
