import type { Readable } from 'node:stream';

/** What to tell the user of a child process that died. */

const KEPT_CHARACTERS = 4000;

/** The last of what a process wrote. */
export class LogTail {
  #text = '';

  constructor(...outputs: (Readable | null)[]) {
    for (const output of outputs) output?.setEncoding('utf8').on('data', (text) => this.add(text));
  }

  add(text: string): void {
    this.#text = (this.#text + text).slice(-KEPT_CHARACTERS);
  }

  toString(): string {
    return this.#text.trim();
  }
}

export function describeEnd(status: number | null, signal: NodeJS.Signals | null): string {
  const hint = signal === 'SIGKILL' ? ', which often means that memory ran out' : '';
  return `ended with ${signal ?? `status ${status}`}${hint}`;
}
