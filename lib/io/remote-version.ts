import { DataError } from '../messages/errors.js';
import { publicUrl } from '../messages/secrets.js';
import { measure } from './hashing.js';
import { discard, extentOf, follow, header, type RequestOptions, type Response, statusText } from './http.js';
import { causeOf } from './locations/retries.js';

export interface RemoteVersion {
  /** Changes when the content does. */
  readonly version: string;
  /** The server's `Last-Modified`, in milliseconds since 1970. */
  readonly modifiedAt?: number;
}

const ANSWER_SECONDS = 5;
const PARTIAL_CONTENT = 206;
/** An empty file has no first byte. */
const RANGE_NOT_SATISFIABLE = 416;

/** The request races the clock, since undici notices an abort only once it has connected. */
function answer(url: string, range: Record<string, string>, { headers, signal }: RequestOptions): Promise<Response> {
  const late = new AbortController();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(new Error(`no answer within ${ANSWER_SECONDS} s`));
      late.abort();
    }, 1000 * ANSWER_SECONDS);
    follow(url, range, { headers, signal: AbortSignal.any([late.signal, ...(signal ? [signal] : [])]) })
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Nothing if it takes the whole content to tell, and the response holds only a part. */
async function versionIn(response: Response): Promise<RemoteVersion | undefined> {
  try {
    if (response.statusCode === RANGE_NOT_SATISFIABLE) return undefined;
    if (response.statusCode !== 200 && response.statusCode !== PARTIAL_CONTENT) throw new Error(statusText(response));
    const etag = header(response, 'etag');
    const modifiedAt = Date.parse(header(response, 'last-modified') ?? '') || undefined;
    if (etag) return { version: `etag ${etag}`, modifiedAt };
    if (modifiedAt) return { version: `modified ${modifiedAt}, size ${extentOf(response).size ?? '?'}`, modifiedAt };
    if (response.statusCode === PARTIAL_CONTENT) return undefined;
    return { version: `sha256 ${(await measure(response.body)).sha256}` };
  } finally {
    discard(response);
  }
}

/**
 * Asks a server which version of a file it has, with no retry. It asks for one byte, since a signed URL allows no HEAD.
 * A file with neither an ETag nor a date is read whole and hashed. Throws a `DataError` if it cannot tell.
 */
export async function remoteVersion(url: string, options: RequestOptions = {}): Promise<RemoteVersion> {
  try {
    const found =
      (await versionIn(await answer(url, { range: 'bytes=0-0' }, options))) ??
      (await versionIn(await answer(url, {}, options)));
    if (!found) throw new Error('the server does not send the whole file');
    return found;
  } catch (error) {
    options.signal?.throwIfAborted();
    if (error instanceof DataError) throw error;
    throw new DataError(`${publicUrl(url)}: ${causeOf(error)}`);
  }
}
