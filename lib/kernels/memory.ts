import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { DataError } from '../messages/errors.js';

/** Runs the WebAssembly that is built from lib/kernels/assembly/. The caller lays out its memory, and tells it where things are. */

const PAGE_BYTES = 2 ** 16;
const MOST_BYTES = 4_000_000_000;
/** Blocks start on a cache line, and have one to spare at each end, since kernels read whole vectors. */
const LINE_BYTES = 64;

type Numbers = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array;
type NumbersType<Values> = new (buffer: ArrayBuffer, address: number, length: number) => Values;

export type Variables = Readonly<Record<string, number>>;

/** The part of the global that is used here. Node's own types leave it out. */
declare const WebAssembly: {
  Memory: new (limits: { initial: number }) => { buffer: ArrayBuffer; grow(pages: number): void };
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
  readonly #memory = new WebAssembly.Memory({ initial: 1 });
  /** The first page holds a kernel's own constants. */
  #used = PAGE_BYTES;
  bytes: Uint8Array = new Uint8Array(this.#memory.buffer);

  /** The address of a block of zeros. */
  allocate(bytes: number): number {
    const address = this.#used + LINE_BYTES;
    const end = address + (Math.ceil(bytes / LINE_BYTES) + 1) * LINE_BYTES;
    if (end > MOST_BYTES) throw new DataError(`it needs more memory than the limit of ${MOST_BYTES / 1e9} GB`);
    this.#used = end;
    if (end > this.bytes.length) {
      this.#memory.grow(Math.ceil((end - this.bytes.length) / PAGE_BYTES));
      this.bytes = new Uint8Array(this.#memory.buffer);
    }
    return address;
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

  /** The functions of lib/kernels/assembly/NAME.ts on this memory, with its exported variables set. */
  start<Functions>(name: string, variables: Variables = {}): Functions {
    const { exports } = new WebAssembly.Instance(compiled(name), { env: { memory: this.#memory } });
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
    const address = this.reserve(values.byteLength);
    this.memory.bytes.set(bytesOf(values), address);
    return address;
  }
}
