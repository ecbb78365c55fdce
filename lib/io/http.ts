import { STATUS_CODES } from 'node:http';
import type { Dispatcher } from 'undici';
import { messageOf } from '../messages/errors.js';
import { dispatcherFor } from './dispatchers.js';
import { LocationError, type ReadOptions, type Trouble } from './locations/location.js';
import { Busy, causeOf, isPassing, PATIENT, type Patience, waitToRetry } from './locations/retries.js';
import { basicCredentials, type ProxyServer, proxyFor } from './proxy.js';
import { serviceAt, userAgent } from './services.js';

export interface RequestOptions {
  /** Sent only to the URL's own origin, never to one that it redirects to. */
  readonly headers?: Record<string, string>;
  readonly signal?: AbortSignal;
  readonly patience?: Patience;
  /** Hears every response, redirects included. */
  readonly onResponse?: (response: Response) => void;
}

export type DownloadOptions = RequestOptions & ReadOptions;

const LONGEST_RETRY_AFTER_MS = 900_000;
const RANGE_NOT_SATISFIABLE = 416;
const MOST_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export type Response = Dispatcher.ResponseData;

export function header(response: Response, name: string): string | undefined {
  return [response.headers[name]].flat()[0];
}

/** Gives up the rest of a response's body. */
export function discard(response: Response): void {
  response.body.on('error', () => {}).destroy();
}

export function statusText({ statusCode }: Response): string {
  return `the server answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim();
}

function failure(url: string, cause: string, trouble: Trouble = 'refused'): LocationError {
  return new LocationError(trouble, url, cause);
}

function proxyRefusal(url: string, proxy: ProxyServer, status: number, why?: string): Error {
  const answer = [proxy.name, 'answered', status, STATUS_CODES[status], why && `(${why})`].filter(Boolean).join(' ');
  if (status === 407) return failure(url, `${answer}. Give it the right user:password@ in that variable`);
  return isPassing(status) ? new Error(answer) : failure(url, answer);
}

/** undici gives the status of a proxy's refusal only in its message. */
function proxyFailure(url: string, proxy: ProxyServer, error: unknown): Error {
  const status = Number(/^Proxy .*\((\d{3})\)/.exec(messageOf(error))?.[1]);
  return status ? proxyRefusal(url, proxy, status) : new Error(`through ${proxy.name}: ${causeOf(error)}`);
}

/** Why a proxy answered in the server's place, if it did. Squid has a header of its own, and RFC 9209 gives the other. */
function proxyErrorIn(response: Response): string | undefined {
  if (response.statusCode < 400) return undefined;
  return (
    header(response, 'x-squid-error')?.split(' ')[0] ??
    /;\s*error=(\w+)/.exec(header(response, 'proxy-status') ?? '')?.[1]
  );
}

async function get(target: URL, headers: Record<string, string>, options: RequestOptions): Promise<Response> {
  const { signal, patience: { silenceMs } = PATIENT } = options;
  const { request } = await import('undici');
  const proxy = proxyFor(target);
  const response = await request(target, {
    dispatcher: await dispatcherFor(proxy, silenceMs),
    headers: { 'user-agent': userAgent(), 'accept-encoding': 'identity', ...headers },
    signal,
    headersTimeout: silenceMs,
    bodyTimeout: silenceMs,
    // A connection that an idle worker keeps open would count against the service's limit.
    reset: serviceAt(target) && true,
  }).catch((error) => {
    throw proxy ? proxyFailure(target.href, proxy, error) : error;
  });
  // Inside a tunnel, such a header comes from the server's own proxy.
  const why = target.protocol === 'http:' ? proxyErrorIn(response) : undefined;
  if (!proxy || !why) return response;
  discard(response);
  throw proxyRefusal(target.href, proxy, response.statusCode, why);
}

/** One GET, through any redirects. The URL's `user:password@` goes to its own origin only, as the headers do. */
export async function follow(url: string, range: Record<string, string>, options: RequestOptions): Promise<Response> {
  let target = new URL(url);
  const { origin } = target;
  const authorization = basicCredentials(target);
  const credentials = { ...options.headers, ...(authorization && { authorization }) };
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await get(target, { ...(target.origin === origin && credentials), ...range }, options);
    options.onResponse?.(response);
    const location = header(response, 'location');
    if (!REDIRECTS.has(response.statusCode) || location === undefined) return response;
    await response.body.dump();
    target = new URL(location, target);
  }
  throw failure(url, `more than ${MOST_REDIRECTS} redirects`);
}

/** `Retry-After` is a number of seconds or a date. `RateLimit` gives the requests that remain, and the seconds until more. */
function retryAfterMs(response: Response): number | undefined {
  const spent = [response.headers.ratelimit ?? []]
    .flat()
    .join()
    .split(',')
    .filter((quota) => /;\s*r=0\b/.test(quota));
  const value = header(response, 'retry-after') ?? '';
  const waits = [
    /^\d+$/.test(value) ? 1000 * Number(value) : Date.parse(value) - Date.now(),
    ...spent.map((quota) => 1000 * Number(/;\s*t=(\d+)/.exec(quota)?.[1])),
  ].filter((wait) => !Number.isNaN(wait));
  return waits.length > 0 ? Math.max(0, ...waits) : undefined;
}

export function refusal(url: string, response: Response): Error {
  const message = statusText(response);
  const why = response.statusCode === 403 && serviceAt(new URL(url))?.whyForbidden;
  if (response.statusCode === 404 || response.statusCode === 410) return failure(url, message, 'missing');
  if (!isPassing(response.statusCode)) return failure(url, why ? `${message}. ${why}` : message);
  const wait = retryAfterMs(response);
  if (wait === undefined || wait <= LONGEST_RETRY_AFTER_MS) return new Busy(message, wait);
  return failure(url, `${message}, and asks to wait ${Math.ceil(wait / 60_000)} minutes`);
}

/** Where in the file a response's body starts, and what the response says of the whole file. */
export function extentOf(response: Response): { start: number; size?: number; version?: string } {
  const version = header(response, 'etag') ?? header(response, 'last-modified');
  const range = /^bytes (\d+)-\d+\/(\d+)?/.exec(header(response, 'content-range') ?? '');
  const [start, size] = range ? range.slice(1) : [0, header(response, 'content-length')];
  return { start: Number(start), size: size === undefined ? undefined : Number(size), version };
}

function differ<Value>(first: Value | undefined, second: Value | undefined): boolean {
  return first !== undefined && second !== undefined && first !== second;
}

/** The download of one file or range, over as many requests as it takes. */
class Transfer {
  /** The offset in the file of the next byte that is wanted. */
  received: number;
  isAnswered = false;
  #size?: number;
  #version?: string;

  constructor(
    private readonly url: string,
    private readonly options: DownloadOptions,
  ) {
    this.received = options.range?.start ?? 0;
    this.#version = options.version;
    this.#size = options.size;
  }

  get #end(): number {
    return Math.min(this.options.range?.end ?? Infinity, this.#size ?? Infinity);
  }

  /** The bytes not yet received, from one request. */
  async *rest(): AsyncGenerator<Uint8Array> {
    if (this.received >= this.#end) return;
    const { range } = this.options;
    const last = range && Number.isFinite(range.end) ? range.end - 1 : '';
    const headers: Record<string, string> = range || this.received ? { range: `bytes=${this.received}-${last}` } : {};
    const response = await follow(this.url, headers, this.options);
    this.isAnswered = true;
    try {
      if (this.#isPastEnd(response)) return;
      let position = this.#accept(response);
      const end = range?.end ?? Infinity;
      for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
        // A server that ignores ranges starts again from the first byte, and goes on to the last.
        const fresh = chunk.subarray(Math.max(0, this.received - position), Math.min(chunk.length, end - position));
        position += chunk.length;
        this.received += fresh.length;
        if (fresh.length > 0) yield fresh;
        if (position > end) break;
      }
    } finally {
      discard(response);
    }
    if (this.#size !== undefined && this.received < this.#end)
      throw new Busy(`got ${this.received} of ${this.#size} bytes`);
  }

  /** A range may start beyond the file. An answer of unknown length may also have been cut after its last byte. */
  #isPastEnd(response: Response): boolean {
    if (response.statusCode !== RANGE_NOT_SATISFIABLE) return false;
    const isWhole = this.#size === undefined && header(response, 'content-range') === `bytes */${this.received}`;
    return isWhole || this.received === this.options.range?.start;
  }

  /** Checks that a response continues the same file, and tells where its body starts. */
  #accept(response: Response): number {
    if (response.statusCode !== 200 && response.statusCode !== 206) throw refusal(this.url, response);
    const { start, size, version } = extentOf(response);
    const isBound = this.received > 0 || this.options.version !== undefined;
    if (isBound && (differ(size, this.#size) || differ(version, this.#version))) {
      throw failure(this.url, 'the file changed on the server during its download', 'changed');
    }
    if (start > this.received) throw new Busy(`the server resumed at byte ${start}, not ${this.received}`);
    this.#size = size ?? this.#size;
    this.#version = version ?? this.#version;
    return start;
  }
}

/** A server's answer, whatever its status, once throttling and outages have been waited out. */
export async function finalAnswer(
  url: string,
  range: Record<string, string>,
  options: RequestOptions,
): Promise<Response> {
  if (!URL.canParse(url)) throw failure(url, 'not a valid URL');
  for (let failures = 1, isAnswered = false; ; failures++) {
    try {
      const response = await follow(url, range, options);
      if (!isPassing(response.statusCode)) return response;
      isAnswered = true;
      discard(response);
      throw refusal(url, response);
    } catch (error) {
      await waitToRetry(url, error, { failures, received: 0, isAnswered }, options);
    }
  }
}

/**
 * Streams a URL's bytes, each once. It waits out throttling, resumes after a dropped connection, and checks the
 * length before it ends.
 */
export async function* download(url: string, options: DownloadOptions = {}): AsyncIterable<Uint8Array> {
  if (!URL.canParse(url)) throw failure(url, 'not a valid URL');
  const transfer = new Transfer(url, options);
  for (let failures = 0; ; ) {
    const before = transfer.received;
    try {
      return yield* transfer.rest();
    } catch (error) {
      const { received, isAnswered } = transfer;
      failures = received > before ? 0 : failures + 1;
      await waitToRetry(url, error, { failures, received, isAnswered }, options);
    }
  }
}
