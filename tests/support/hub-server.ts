import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { sha256 } from '../../lib/algorithms/hashing.js';

// A proxy in the developer's environment cannot reach this machine's loopback. Child processes inherit this.
process.env.no_proxy = '127.0.0.1';

export const HUB_TOKEN = 'hf_madeUpForTests';

type Tree = Map<string, Buffer>;

interface Repository {
  access: 'public' | 'gated' | 'private';
  commits: Map<string, Tree>;
  refs: Map<string, string>;
}

const API = /^\/api\/(?:models\/|(?=datasets\/))((?:datasets\/)?[^/]+\/[^/]+)\/(revision|tree)\/([^/]+)(?:\/(.+))?$/;
const DOWNLOAD = /^\/((?:datasets\/)?[^/]+\/[^/]+)\/(resolve)\/([^/]+)\/(.+)$/;
/** Files of these kinds are kept in Git LFS, and served from another host. */
const LARGE = /\.(parquet|gz|bin|safetensors)$/;

const sha1 = (...parts: (string | Buffer)[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha1')).digest('hex');
const blobId = (content: Buffer) => sha1(`blob ${content.length}\0`, content);

/**
 * The hub's three routes for reading, on loopback, as huggingface_hub and @huggingface/hub use them: a revision's commit,
 * a tree in pages, and a file. A second server stands for the host of large files.
 */
export class HubServer {
  url = '';
  storageUrl = '';
  pageSize = 1000;
  /** What it serves in place of a file's bytes. */
  damage = (content: Buffer) => content;
  /** Names the second server for a listing's next page. */
  pagesElsewhere = false;
  requests: { path: string; isHub: boolean; headers: IncomingHttpHeaders }[] = [];
  /** The bytes of files that it has sent. */
  sent = 0;
  readonly #repositories = new Map<string, Repository>();
  readonly #stored = new Map<string, Buffer>();
  readonly #servers = [true, false].map((isHub) =>
    createServer((request, response) => this.#answer(request, response, isHub)),
  );

  static async start() {
    const hub = new HubServer();
    await Promise.all(hub.#servers.map((server) => once(server.listen(0, '127.0.0.1').unref(), 'listening')));
    [hub.url, hub.storageUrl] = hub.#servers.map(
      (server) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    );
    return hub;
  }

  /** Variables that lead a client here, and away from the developer's own token and cache. */
  get env() {
    const unset = { HUGGING_FACE_HUB_TOKEN: '', HF_TOKEN_PATH: '', HF_HUB_CACHE: '', HF_HUB_OFFLINE: '' };
    return { ...unset, HF_ENDPOINT: this.url, HF_TOKEN: '', HF_HOME: '/nonexistent' };
  }

  /** Adds these files to a branch of `datasets/owner/name` or of a model's `owner/name`, and gives the new commit. */
  commit(
    name: string,
    files: Record<string, string | Uint8Array>,
    { branch = 'main', access = 'public' as Repository['access'] } = {},
  ) {
    const repository = this.#repositories.get(name) ?? { access, commits: new Map(), refs: new Map() };
    const tree: Tree = new Map(repository.commits.get(repository.refs.get(branch)));
    for (const [path, content] of Object.entries(files)) tree.set(path, Buffer.from(content));
    const commit = sha1(`${name} ${repository.commits.size}`);
    repository.commits.set(commit, tree);
    repository.refs.set(branch, commit);
    this.#repositories.set(name, repository);
    return commit;
  }

  #answer({ url: target = '', headers }: IncomingMessage, response: ServerResponse, isHub: boolean) {
    const url = new URL(target, this.url);
    this.requests.push({ path: target, isHub, headers });
    const refuse = (status: number, code: string) =>
      response.writeHead(status, { 'x-error-code': code }).end('{"error":"No."}');
    const stored = this.#stored.get(url.pathname);
    if (stored && !isHub) return this.#send(stored, `"${sha256(url.pathname)}"`, headers, response);

    const [, name, route, revision, path = ''] = [...(API.exec(url.pathname) ?? DOWNLOAD.exec(url.pathname) ?? [])].map(
      (part) => part && decodeURIComponent(part),
    );
    const repository = this.#repositories.get(name);
    const isAllowed = repository?.access === 'public' || headers.authorization === `Bearer ${HUB_TOKEN}`;
    if (!repository || (repository.access === 'private' && !isAllowed))
      return refuse(headers.authorization ? 404 : 401, 'RepoNotFound');
    const commit = repository.refs.get(revision) ?? revision;
    const tree = repository.commits.get(commit);
    if (!tree) return refuse(404, 'RevisionNotFound');
    if (route === 'revision') return response.end(JSON.stringify({ id: name.replace('datasets/', ''), sha: commit }));
    if (route === 'tree') {
      const entries = entriesOf(tree, path, url.searchParams.get('recursive') === 'true', isAllowed);
      if (entries.length === 0) return refuse(404, 'EntryNotFound');
      const start = Number(url.searchParams.get('cursor') ?? 0);
      url.searchParams.set('cursor', String(start + this.pageSize));
      const next = `<${this.pagesElsewhere ? this.storageUrl : this.url}${url.pathname}${url.search}>; rel="next"`;
      if (start + this.pageSize < entries.length) response.setHeader('link', next);
      return response.end(JSON.stringify(entries.slice(start, start + this.pageSize)));
    }
    if (!isAllowed) return refuse(headers.authorization ? 403 : 401, 'GatedRepo');
    const content = tree.get(path);
    response.setHeader('x-repo-commit', commit);
    if (!content) return refuse(404, 'EntryNotFound');
    if (!LARGE.test(path)) return this.#send(content, `"${blobId(content)}"`, headers, response);
    const hash = sha256(content);
    this.#stored.set(`/${hash}`, content);
    const location = `${this.storageUrl}/${hash}?Expires=1&Signature=made-up`;
    return response.writeHead(302, { location, 'x-linked-etag': `"${hash}"`, 'x-linked-size': content.length }).end();
  }

  #send(content: Buffer, etag: string, { range }: IncomingHttpHeaders, response: ServerResponse) {
    const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(range ?? '') ?? [];
    const start = Number(first ?? 0);
    if (range && start >= content.length) return response.writeHead(416).end();
    const body = this.damage(content).subarray(start, last ? Number(last) + 1 : undefined);
    if (range) response.setHeader('content-range', `bytes ${start}-${start + body.length - 1}/${content.length}`);
    this.sent += body.length;
    return response.writeHead(range ? 206 : 200, { etag, 'content-length': body.length }).end(body);
  }
}

/** Folders come first. The hashes of large files are hidden from a reader who has no access to a gated repository. */
function entriesOf(tree: Tree, folder: string, isRecursive: boolean, showsHashes: boolean) {
  const start = folder ? `${folder}/` : '';
  const isShown = (path: string) => path.startsWith(start) && (isRecursive || !path.includes('/', start.length));
  const folders = [...tree.keys()].flatMap((path) =>
    [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index)),
  );
  const files = [...tree].map(([path, content]) => {
    const lfs = LARGE.test(path)
      ? { oid: showsHashes ? sha256(content) : '*'.repeat(64), size: content.length, pointerSize: 130 }
      : undefined;
    return { type: 'file', path, size: content.length, oid: blobId(lfs ? Buffer.from(sha256(content)) : content), lfs };
  });
  const entries = [
    ...[...new Set(folders)].map((path) => ({ type: 'directory', path, size: 0, oid: sha1(path) })),
    ...files,
  ];
  return entries.filter(({ path }) => isShown(path));
}
