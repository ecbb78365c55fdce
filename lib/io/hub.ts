import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { DataError } from '../messages/errors.js';
import { publicUrl } from '../messages/secrets.js';
import { type Response as Answer, discard, finalAnswer, header } from './http.js';
import { repoPath } from './locations/hub-address.js';

/**
 * The Hugging Face hub, through its makers' library. That library reads no token and no endpoint from the environment,
 * so those variables are read here, as their Python client reads them.
 */

export const HUB_NAME = /^[\w][\w.-]*(\/[\w][\w.-]*)?$/;

export const COMMIT = /^[\da-f]{40}$/;

/** Those that a task reads when it asks the hub. */
export const HUB_VARIABLES: readonly string[] = [
  ...['HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN', 'HF_TOKEN_PATH', 'HF_HOME', 'XDG_CACHE_HOME'],
  ...['HF_ENDPOINT', 'HF_HUB_DISABLE_IMPLICIT_TOKEN', 'HF_HUB_OFFLINE', 'TRANSFORMERS_OFFLINE'],
];

/** A model's folder or repository lacks a file that it must have. */
export class MissingFile extends DataError {}

export interface HubFile {
  readonly hubUrl: string;
  /** By default a model. */
  readonly type?: 'model' | 'dataset';
  readonly repo: string;
  readonly revision: string;
  readonly path: string;
}

function isOn(value = ''): boolean {
  return /^(1|true|yes|on)$/i.test(value);
}

/** A variable that no shell has read, as in a Dockerfile, may still hold `~` or `$HOME`. */
function expanded(path: string): string {
  return path
    .replace(/^~(?=\/|$)/, () => homedir())
    .replace(/\$(?:(\w+)|\{(\w+)\})/g, (written, bare, braced) => process.env[bare ?? braced] ?? written);
}

function contentIfAny(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}

function hubHome(): string {
  return process.env.HF_HOME || join(process.env.XDG_CACHE_HOME || '~/.cache', 'huggingface');
}

/** The folder in which the hub's own clients would have put this revision. It need not exist. */
export async function snapshotFolder(name: string, revision: string): Promise<string> {
  const { getRepoFolderName } = await import('@huggingface/hub');
  const cache = process.env.HF_HUB_CACHE || process.env.HUGGINGFACE_HUB_CACHE || join(hubHome(), 'hub');
  const repository = join(expanded(cache), getRepoFolderName({ name, type: 'model' }));
  return join(repository, 'snapshots', contentIfAny(join(repository, 'refs', revision)) ?? revision);
}

export function hubFile(repo: string, revision: string, path: string): HubFile {
  return { hubUrl: (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, ''), repo, revision, path };
}

export function urlOf({ hubUrl, type = 'model', repo, revision, path }: HubFile): string {
  const steps = [revision, ...path.split('/')].map(encodeURIComponent);
  return `${hubUrl}/${repoPath({ type, repo })}/resolve/${steps.join('/')}`;
}

export function hubHeaders(): Record<string, string> {
  const { env } = process;
  if (isOn(env.HF_HUB_DISABLE_IMPLICIT_TOKEN)) return {};
  const token =
    (env.HF_TOKEN || env.HUGGING_FACE_HUB_TOKEN)?.trim() ||
    contentIfAny(expanded(env.HF_TOKEN_PATH || join(hubHome(), 'token')));
  return token ? { authorization: `Bearer ${token}` } : {};
}

export function isHubOffline(): boolean {
  return isOn(process.env.HF_HUB_OFFLINE || process.env.TRANSFORMERS_OFFLINE);
}

function tokenAdvice(): string {
  if (isOn(process.env.HF_HUB_DISABLE_IMPLICIT_TOKEN))
    return 'unset HF_HUB_DISABLE_IMPLICIT_TOKEN, which withholds your token';
  return hubHeaders().authorization ? 'check that your token (HF_TOKEN) is valid and may read it' : 'set HF_TOKEN';
}

/** The hub's error code tells apart cases that share a status. */
export function explanation(file: HubFile, answer: Answer): string {
  const { type = 'model', repo, revision } = file;
  const page = publicUrl(`${file.hubUrl}/${repoPath({ type, repo })}`);
  switch (header(answer, 'x-error-code')) {
    case 'RevisionNotFound':
      return `${repo} has no revision "${revision}". Give a branch, tag or commit that ${page} lists`;
    case 'RepoNotFound':
      return `the hub has no ${type} ${repo}, or it is private. Check the name, and if it is private, ${tokenAdvice()}`;
    case 'GatedRepo':
      return `${repo} is gated. Ask for access at ${page}, and ${tokenAdvice()}`;
  }
  const said = header(answer, 'x-error-message')?.replace(/\.$/, '');
  const refusal = `${publicUrl(urlOf(file))}: the server answered ${answer.statusCode}${said ? `: ${said}` : ''}`;
  if (answer.statusCode !== 401 && answer.statusCode !== 403) return refusal;
  return `${refusal}. Check the name, and if the ${type} is private or gated, ${tokenAdvice()}`;
}

/**
 * The commit that the hub serves a file from. It is false if there is no such file, and true if the server names no
 * commit, as a plain mirror does not. It reads none of the file.
 */
export async function findOnHub(file: HubFile, signal: AbortSignal): Promise<string | boolean> {
  const { fileDownloadInfo, HubApiError, InvalidApiResponseFormatError } = await import('@huggingface/hub');
  const answers: Answer[] = [];
  // Our own requests bring proxies and retries, and show the redirect on which the hub names the commit.
  const fetch: typeof globalThis.fetch = async (url, request) => {
    const options = { headers: hubHeaders(), signal, onResponse: (answer: Answer) => answers.push(answer) };
    const answer = await finalAnswer(String(url), Object.fromEntries(new Headers(request?.headers)), options);
    discard(answer);
    const { 'content-type': _, ...headers } = answer.headers as Record<string, string>;
    return new Response(null, { status: answer.statusCode, headers });
  };
  try {
    if (!(await fileDownloadInfo({ ...file, fetch }))) return false;
  } catch (error) {
    const last = answers[answers.length - 1];
    // A plain mirror gives no error code for a file that it lacks, and no size or ETag for one that it has.
    if (error instanceof HubApiError && error.statusCode === 404 && !header(last, 'x-error-code')) return false;
    if (error instanceof HubApiError) throw new DataError(explanation(file, last));
    if (!(error instanceof InvalidApiResponseFormatError)) throw error;
  }
  const commit = answers.flatMap((answer) => header(answer, 'x-repo-commit') ?? []).at(-1);
  return commit && /^\w+$/.test(commit) ? commit : true;
}
