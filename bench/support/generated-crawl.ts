import { appendFileSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../lib/algorithms/random.js';
import { readWet } from '../../lib/formats/wet.js';
import { readBytes } from '../../lib/io/bytes.js';
import { decompress } from '../../lib/io/decompress.js';

/** A crawl of any size, made of a real one's pages. Most lines get a number added, so that they are new. */

const REPEATED_SHARE = 0.1;
const WRITE_BYTES = 8_000_000;

export async function readPages(folder: string): Promise<string[][]> {
  const ignore = (): void => {};
  const pages: string[][] = [];
  for (const name of readdirSync(folder).filter((file) => file.endsWith('.wet.gz'))) {
    const tally = { skip: ignore, drop: ignore, count: ignore, warn: ignore };
    for await (const { text } of readWet(decompress(readBytes(join(folder, name), {})), tally)) {
      // One character for each byte, since the text is only copied.
      pages.push(Buffer.from(text).toString('latin1').split('\n'));
    }
  }
  return pages;
}

export class CrawlWriter {
  readonly #random = new Random(1);
  #records = 0;

  constructor(private readonly pages: readonly string[][]) {}

  #record(): string {
    const number = this.#records++;
    const renewed = (line: string): string => (this.#random.float() < REPEATED_SHARE ? line : `${line} ${number}`);
    const body = this.pages[this.#random.below(this.pages.length)].map(renewed).join('\n');
    const headers = `WARC-Type: conversion\r\nWARC-Target-URI: https://example.org/${number}\r\nWARC-Record-ID: <urn:page:${number}>`;
    return `WARC/1.0\r\n${headers}\r\nContent-Length: ${body.length}\r\n\r\n${body}\r\n\r\n`;
  }

  /** Writes plain WET files of at least `bytes` each, and of at least one page. */
  write(folder: string, files: number, bytes: number, firstNumber = 0): void {
    mkdirSync(folder, { recursive: true });
    for (let file = firstNumber; file < firstNumber + files; file++) {
      for (let written = 0; written < bytes; ) {
        let chunk = '';
        while (chunk.length < Math.min(WRITE_BYTES, bytes - written)) chunk += this.#record();
        appendFileSync(join(folder, `${String(file).padStart(6, '0')}.wet`), chunk, 'latin1');
        written += chunk.length;
      }
    }
  }
}
