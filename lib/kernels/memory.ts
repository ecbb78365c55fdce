import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { DataError } from '../messages/errors.js';

/** Runs the WebAssembly that is built from lib/kernels/assembly/. The caller lays out its memory, and tells it where things are. */

const PAGE_BYTES = 2 ** 16;
const MOST_PAGES = 2 ** 16;
const MOST_BYTES = 4_000_000_000;
/** Blocks start on a cache line, and have one to spare at each end, since kernels read whole vectors. */
const LINE_BYTES = 64;
const WORD_BYTES = 8;

type Numbers = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array;
type NumbersType<Values> = new (buffer: ArrayBuffer, address: number, length: number) => Values;

export type Variables = Readonly<Record<string, number>>;

interface Memory {
  readonly buffer: ArrayBuffer;
  /** Gives how many pages it had. */
  grow(pages: number): number;
}

/** What one thread posts to another. Only a kernel that was built for it can run on it. */
export type SharedMemory = Memory;

/** The part of the global that is used here. Node's own types leave it out. */
declare const WebAssembly: {
  Memory: new (limits: { initial: number; maximum?: number; shared?: boolean }) => Memory;
  Module: new (code: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Record<string, { value: number }> };
};

const modules = new Map<string, object>();

function compiled(name: string): object {
  const path = createRequire(import.meta.url).resolve(`#kernels/${name}`);
  const module = modules.get(name) ?? new WebAssembly.Module(readFileSync(path));
  modules.set(name, module);
  return module;
}

function bytesOf(values: Numbers): Uint8Array {
  return values instanceof Uint8Array ? values : new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

/** Blocks are never freed: the memory goes as a whole. Allocating empties every view of it, so take views afterwards. */
export class KernelMemory {
  readonly #memory: Memory;
  /** The first page holds a kernel's own constants. */
  #used = PAGE_BYTES;
  bytes: Uint8Array;

  static shared(memory?: SharedMemory): KernelMemory {
    return new KernelMemory(memory ?? new WebAssembly.Memory({ initial: 1, maximum: MOST_PAGES, shared: true }));
  }

  constructor(memory = new WebAssembly.Memory({ initial: 1 })) {
    this.#memory = memory;
    this.bytes = new Uint8Array(memory.buffer);
  }

  share(): SharedMemory {
    return this.#memory;
  }

  /** The address of a block of zeros. */
  allocate(bytes: number): number {
    const size = (Math.ceil(bytes / LINE_BYTES) + 2) * LINE_BYTES;
    if (this.#used + size > MOST_BYTES)
      throw new DataError(`it needs more memory than the limit of ${MOST_BYTES / 1e9} GB`);
    // Growing is atomic, so threads that share the memory each take pages of their own.
    if (this.bytes.buffer instanceof SharedArrayBuffer) this.#used = PAGE_BYTES * this.#grow(size);
    else if (this.#used + size > this.bytes.length) this.#grow(this.#used + size - this.bytes.length);
    this.#used += size;
    return this.#used - size + LINE_BYTES;
  }

  #grow(bytes: number): number {
    const pages = this.#memory.grow(Math.ceil(bytes / PAGE_BYTES));
    this.bytes = new Uint8Array(this.#memory.buffer);
    return pages;
  }

  /** The address of a copy. */
  place(values: Numbers): number {
    const address = this.allocate(values.byteLength);
    this.bytes.set(bytesOf(values), address);
    return address;
  }

  view<Values>(Type: NumbersType<Values>, address: number, length: number): Values {
    return new Type(this.#memory.buffer, address, length);
  }

  /** The functions of lib/kernels/assembly/NAME.ts on this memory, with its exported variables set, and the functions that it declares. */
  start<Functions>(name: string, variables: Variables = {}, callbacks: object = {}): Functions {
    const { exports } = new WebAssembly.Instance(compiled(name), { env: { memory: this.#memory }, [name]: callbacks });
    for (const [variable, value] of Object.entries(variables)) exports[variable].value = value;
    return exports as Functions;
  }
}

/** A block for passing input or output of any size. It moves when it grows, and its content is then lost. */
export class Scratch {
  #address = 0;
  #size = -1;

  constructor(private readonly memory: KernelMemory) {}

  reserve(bytes: number): number {
    if (bytes > this.#size) {
      this.#size = Math.max(bytes, 2 * this.#size, PAGE_BYTES);
      this.#address = this.memory.allocate(this.#size);
    }
    return this.#address;
  }

  hold(values: Numbers): number {
    // V8 copies into shared memory byte by byte, unless both sides lie alike within a word.
    const address = this.reserve(values.byteLength + WORD_BYTES) + (values.byteOffset % WORD_BYTES);
    this.memory.bytes.set(bytesOf(values), address);
    return address;
  }
}
