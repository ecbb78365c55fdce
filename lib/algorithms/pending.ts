/** Work that goes on in the background, and that someone must wait for in the end. */
export class Pending {
  readonly #promises = new Set<Promise<void>>();

  get isEmpty(): boolean {
    return this.#promises.size === 0;
  }

  /** The promise that it returns never rejects, since a failure goes to `onError`. */
  add(work: Promise<unknown>, onError: (error: unknown) => void): Promise<void> {
    const ended = work.then(() => {}, onError).finally(() => this.#promises.delete(ended));
    this.#promises.add(ended);
    return ended;
  }

  /** Waits until one more piece of work has ended. There must be one. */
  next(): Promise<void> {
    return Promise.race(this.#promises);
  }

  /** Waits for all of it, and for what is added meanwhile. */
  async finish(): Promise<void> {
    while (!this.isEmpty) await Promise.all(this.#promises);
  }
}
