import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { ListFileEntry } from '@huggingface/hub';
import { memoised } from '../../algorithms/collections.js';
import type { Chunks } from '../byte-reader.js';
import { hashing } from '../hashing.js';
import { type Response as Answer, discard, download, finalAnswer, header, type RequestOptions } from '../http.js';
import { COMMIT, explanation, type HubFile, hubFile, hubHeaders, isHubOffline, urlOf } from '../hub.js';
import { parseIfWhole } from '../optional-files.js';
import { readOnly } from './http.js';
import { type HubAddress, parseHubAddress } from './hub-address.js';
import {
  below,
  type CallOptions,
  changed,
  type Entry,
  isMissing,
  type ListedEntry,
  type ListOptions,
  type Location,
  LocationError,
  missing,
  type ReadOptions,
} from './location.js';
import { Busy, type Patience, waitToRetry } from './retries.js';

/** A listing may withhold a hash, as for a gated repository. */
const HASH = /^[\da-f]{40,64}$/;

const GIT_HASH = /^[\da-f]{40}$/;

/** Git's hash of a file covers its size and then its bytes. */
function checkedAsBlob(chunks: Chunks, address: string, size: number, expected: string): Chunks {
  const check = (actual: string): void => {
    if (actual !== expected)
      throw new LocationError('changed', address, 'the server gave other bytes than its listing names. Run again');
  };
  return hashing(chunks, check, createHash('sha1').update(`blob ${size}\0`));
}

function fileAt({ type, repo, revision, path }: HubAddress): HubFile {
  return { ...hubFile(repo, revision, path), type };
}

function refusal(address: string, answer: Answer): LocationError {
  if (header(answer, 'x-error-code') === 'EntryNotFound') return missing(address);
  return new LocationError('refused', address, explanation(fileAt(parseHubAddress(address)), answer));
}

/** A refusal is explained by its headers. A body that ends with its connection shows a cut only by being no whole JSON. */
async function wholeJsonOf(answer: Answer, address: string): Promise<string> {
  if (answer.statusCode !== 200) {
    discard(answer);
    throw refusal(address, answer);
  }
  const text = await answer.body.text();
  const isOpenEnded = !header(answer, 'content-length') && !header(answer, 'transfer-encoding');
  if (!/^\s*[[{]/.test(text) && !(isOpenEnded && text.trim() === ''))
    throw new LocationError('refused', address, 'the server is not a hub. Check HF_ENDPOINT');
  if (parseIfWhole(text) === undefined) throw new Busy('the answer was cut short');
  return text;
}

function checkOnline(address: string): void {
  if (isHubOffline())
    throw new LocationError('unreachable', address, 'the hub is not asked, since HF_HUB_OFFLINE is set');
}

/** A large file is known by its SHA-256, and a small one by git's hash. */
function entryOf(address: string, { size, lfs, oid = '', path }: ListFileEntry, commit: string): Entry {
  if (lfs && HASH.test(lfs.oid)) return { address, size, version: lfs.oid, sha256: lfs.oid };
  return { address, size, version: HASH.test(oid) ? oid : `${commit}/${path}` };
}

/** The datasets and models of the Hugging Face hub, or of the mirror that `HF_ENDPOINT` names. */
export class Hub implements Location {
  /** The listings of commits, which never change. */
  readonly #trees = new Map<string, Promise<ListFileEntry[]>>();

  constructor(private readonly patience: Patience) {}

  /** The commit that an address's revision stands for now. */
  async commitOf(address: string, { signal }: CallOptions = {}): Promise<string> {
    const { type, repo: name, revision, hubUrl } = fileAt(parseHubAddress(address));
    if (COMMIT.test(revision)) return revision;
    const { datasetInfo, modelInfo } = await import('@huggingface/hub');
    const question = {
      name,
      revision,
      hubUrl,
      additionalFields: ['sha' as const],
      fetch: this.#fetch(address, signal),
    };
    const { sha } = await (type === 'dataset' ? datasetInfo(question) : modelInfo(question));
    if (sha && COMMIT.test(sha)) return sha;
    throw new LocationError('refused', address, `the server names no commit for "${revision}". Check HF_ENDPOINT`);
  }

  async *list(folder: string, { startingWith = '', signal }: ListOptions = {}): AsyncIterable<ListedEntry> {
    const path = parseHubAddress(folder).path.replace(/\/+$/, '');
    const commit = await this.commitOf(folder, { signal });
    const start = path ? `${path}/` : '';
    for (const file of await this.#tree(folder, { commit, path, recursive: true }, signal)) {
      const name = file.path.slice(start.length);
      if (file.path.startsWith(start + startingWith)) yield { ...entryOf(below(folder, name), file, commit), name };
    }
  }

  async stat(address: string, { signal }: CallOptions = {}): Promise<Entry | undefined> {
    const { path } = parseHubAddress(address);
    const commit = await this.commitOf(address, { signal });
    const folder = path.includes('/') ? posix.dirname(path) : '';
    const files = await this.#tree(address, { commit, path: folder, recursive: false }, signal);
    const file = files.find((one) => one.path === path);
    return file && entryOf(address, file, commit);
  }

  async *read(address: string, { range, version, size, signal }: ReadOptions = {}): Chunks {
    checkOnline(address);
    const written = parseHubAddress(address);
    const revision = await this.commitOf(address, { signal });
    if (version && revision !== written.revision && (await this.stat(address, { signal }))?.version !== version) {
      throw changed(address);
    }
    const file = fileAt({ ...written, revision });
    let last: Answer | undefined;
    const onResponse = (answer: Answer): void => {
      last = answer;
    };
    try {
      const chunks = download(urlOf(file), { ...this.#options(signal), range, size, onResponse });
      const isCheckable = !range && size !== undefined && version !== undefined && GIT_HASH.test(version);
      yield* isCheckable ? checkedAsBlob(chunks, address, size, version) : chunks;
    } catch (error) {
      const isRefused = isMissing(error) || (error instanceof LocationError && error.trouble === 'refused');
      throw isRefused && last ? refusal(address, last) : error;
    }
  }

  write = readOnly;

  remove([address = '']: readonly string[]): Promise<void> {
    return readOnly(address);
  }

  #options(signal?: AbortSignal): RequestOptions {
    return { headers: hubHeaders(), signal, patience: this.patience };
  }

  #tree(
    address: string,
    { commit, path, recursive }: { commit: string; path: string; recursive: boolean },
    signal?: AbortSignal,
  ): Promise<ListFileEntry[]> {
    const { type = 'model', repo: name, hubUrl } = fileAt(parseHubAddress(address));
    const question = { repo: { type, name }, revision: commit, path, recursive, hubUrl };
    const key = JSON.stringify(question);
    return memoised(this.#trees, key, async () => {
      const { listFiles } = await import('@huggingface/hub');
      const files: ListFileEntry[] = [];
      try {
        for await (const file of listFiles({ ...question, fetch: this.#fetch(address, signal) })) {
          if (file.type === 'file') files.push(file);
        }
      } catch (error) {
        this.#trees.delete(key);
        if (!isMissing(error) || files.length > 0) throw error;
      }
      return files;
    });
  }

  /** The library's requests go our own way, which brings proxies and retries. */
  #fetch(address: string, signal?: AbortSignal): typeof fetch {
    return async (target) => {
      checkOnline(address);
      const url = String(target);
      const { hubUrl } = fileAt(parseHubAddress(address));
      const options = this.#options(signal);
      // A listing may name any host for its next page.
      const isHub = URL.canParse(url) && new URL(url).origin === new URL(hubUrl).origin;
      for (let failures = 1; ; failures++) {
        const answer = await finalAnswer(
          url,
          { accept: 'application/json' },
          isHub ? options : { ...options, headers: {} },
        );
        try {
          const text = await wholeJsonOf(answer, address);
          return new Response(text, { headers: { link: [answer.headers.link ?? []].flat().join(', ') } });
        } catch (error) {
          await waitToRetry(address, error, { failures, isAnswered: true }, options);
        }
      }
    };
  }
}
