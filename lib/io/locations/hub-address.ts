import { unescape as percentDecoded } from 'node:querystring';
import { LocationError } from './location.js';

/** The addresses that the hub's own clients and DuckDB take: `hf://datasets/owner/name@revision/path`. */

export interface HubAddress {
  readonly type: 'model' | 'dataset';
  readonly repo: string;
  readonly revision: string;
  /** Empty for the whole repository. */
  readonly path: string;
}

/** Only these two kinds of revision may hold a bare slash. Any other writes it as `%2F`. */
const REVISION = /refs\/convert\/[\w-]+|refs\/pr\/\d+|[^/]+/.source;
const NAME = /\w[\w.-]*/.source;
const ADDRESS = new RegExp(
  `^hf://(?:(dataset|model)s/|(?!(?:datasets|models|spaces|buckets)/))(${NAME}/${NAME})(?:@(${REVISION}))?(?:/(.*))?$`,
  'is',
);

export function parseHubAddress(address: string): HubAddress {
  const [, type = 'model', repo, revision = 'main', path = ''] = ADDRESS.exec(address) ?? [];
  if (!repo) {
    const forms = 'hf://datasets/owner/name@revision/path, or hf://owner/name@revision/path for a model';
    throw new LocationError('refused', address, `expected ${forms}`);
  }
  return {
    type: type.toLowerCase() as HubAddress['type'],
    repo,
    revision: revision === '~parquet' ? 'refs/convert/parquet' : percentDecoded(revision),
    path,
  };
}

/** The repository's path on the hub's site. */
export function repoPath({ type, repo }: Pick<HubAddress, 'type' | 'repo'>): string {
  return type === 'dataset' ? `datasets/${repo}` : repo;
}

export function formatHubAddress(address: HubAddress): string {
  const root = `hf://${repoPath(address)}@${encodeURIComponent(address.revision)}`;
  return address.path ? `${root}/${address.path}` : root;
}
