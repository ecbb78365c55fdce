import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { sha256 } from '../../lib/algorithms/hashing.js';

// A proxy in the developer's environment cannot reach this machine's loopback. Child processes inherit this.
process.env.no_proxy = '127.0.0.1';

/** How the server mistreats one request. */
export interface Fault {
  status?: number;
  headers?: Record<string, string>;
  /** Drops the connection after this many bytes of the body. */
  cutAfter?: number;
  /** Drops the connection before any answer. */
  hangsUp?: boolean;
  ignoresRange?: boolean;
  /** Runs first, to change the file, say. */
  before?: () => void;
}

/** A server on loopback with Common Crawl's layout and its bad habits. */
export class CrawlServer {
  readonly files = new Map<string, Uint8Array>();
  /** For each path, the faults that its next requests meet. */
  readonly faults = new Map<string, Fault[]>();
  readonly requests: { path: string; headers: IncomingHttpHeaders }[] = [];
  mostInFlight = 0;
  /** How long it takes to answer, so that requests overlap. */
  delayMs = 0;
  url = '';
  #inFlight = 0;
  readonly #server = createServer((request, response) => this.#answer(request, response));

  static async start(port = 0) {
    const server = new CrawlServer();
    await once(server.#server.listen(port, '127.0.0.1').unref(), 'listening');
    server.url = `http://127.0.0.1:${(server.#server.address() as AddressInfo).port}`;
    return server;
  }

  /** Serves these WET or WARC files and their list as one crawl, and gives their paths. */
  addCrawl(crawl: string, files: Uint8Array[], format = 'wet') {
    const ending = format === 'wet' ? 'warc.wet.gz' : 'warc.gz';
    const paths = files.map((_, index) => `crawl-data/${crawl}/segments/1.0/${format}/${crawl}-${index}.${ending}`);
    for (const [index, path] of paths.entries()) this.files.set(path, files[index]);
    this.files.set(`crawl-data/${crawl}/${format}.paths.gz`, gzipSync(`${paths.join('\n')}\n`));
    return paths;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #answer({ url = '', headers }: IncomingMessage, response: ServerResponse) {
    const path = url.slice(1);
    this.requests.push({ path, headers });
    this.mostInFlight = Math.max(this.mostInFlight, ++this.#inFlight);
    response.on('close', () => this.#inFlight--);
    if (this.delayMs) await new Promise((resolve) => setTimeout(resolve, this.delayMs));
    const fault = this.faults.get(path)?.shift() ?? {};
    fault.before?.();
    const file = this.files.get(path);
    if (fault.hangsUp) return response.destroy();
    if (fault.status || !file) return response.writeHead(fault.status ?? 404, fault.headers).end('No.');

    const start = fault.ignoresRange ? 0 : Number(/^bytes=(\d+)-$/.exec(headers.range ?? '')?.[1] ?? 0);
    const body = file.subarray(start);
    if (start > 0) response.setHeader('content-range', `bytes ${start}-${file.length - 1}/${file.length}`);
    response.writeHead(start > 0 ? 206 : 200, { 'content-length': body.length, etag: `"${sha256(file)}"` });
    if (fault.cutAfter === undefined) return response.end(body);
    // The pause lets the client take in what was sent.
    return response.write(body.subarray(0, fault.cutAfter), () => setTimeout(() => response.destroy(), 30));
  }
}
