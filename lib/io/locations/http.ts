import { measure } from '../hashing.js';
import { discard, download, extentOf, finalAnswer, header, type RequestOptions, refusal } from '../http.js';
import { type Entry, isMissing, type Location, LocationError } from './location.js';
import type { Patience } from './retries.js';

const PARTIAL_CONTENT = 206;
/** An empty file has no first byte. */
const RANGE_NOT_SATISFIABLE = 416;

export function readOnly(address: string): Promise<never> {
  return Promise.reject(new LocationError('refused', address, 'this kind of location can only be read'));
}

/** What a server says of a file when it is asked for one byte, since a signed URL allows no HEAD. */
export async function probe(url: string, options: RequestOptions): Promise<Partial<Entry> & { hasRanges: boolean }> {
  const response = await finalAnswer(url, { range: 'bytes=0-0' }, options);
  discard(response);
  const { statusCode } = response;
  if (statusCode === RANGE_NOT_SATISFIABLE) return { hasRanges: false };
  if (statusCode !== 200 && statusCode !== PARTIAL_CONTENT) throw refusal(url, response);
  const { size, version } = extentOf(response);
  const modifiedAt = Date.parse(header(response, 'last-modified') ?? '') || undefined;
  return { size, version, modifiedAt, hasRanges: statusCode === PARTIAL_CONTENT };
}

export function http(patience: Patience): Location {
  return {
    list: (folder) => ({
      [Symbol.asyncIterator]: () => ({
        next: () =>
          Promise.reject(new LocationError('refused', folder, 'a web server cannot be listed. Name each file')),
      }),
    }),

    /** A file whose server gives no size or no version is read whole. */
    async stat(address, { signal } = {}): Promise<Entry | undefined> {
      try {
        const { size, version, modifiedAt } = await probe(address, { signal, patience });
        if (size !== undefined && version !== undefined) return { address, size, version, modifiedAt };
        const measured = await measure(download(address, { signal, patience }));
        return { address, ...measured, version: version ?? measured.sha256, modifiedAt };
      } catch (error) {
        if (isMissing(error)) return undefined;
        throw error;
      }
    },

    read: (address, options) => download(address, { ...options, patience }),
    write: readOnly,
    remove: ([address = '']) => readOnly(address),
  };
}
