import { RELEASE } from '../system/release.js';

/** What the public servers of corpora ask of their clients. */

export interface Service {
  readonly domain: string;
  /** A folder in its URLs, by which a mirror of it is known. */
  readonly folder: string;
  readonly downloadsAtOnce: number;
  /** Why it answers 403, and the way on. */
  readonly whyForbidden: string;
}

export const CONTACT_VARIABLE = 'AFFINAGE_CONTACT';

export const COMMON_CRAWL: Service = {
  domain: 'commoncrawl.org',
  folder: '/crawl-data/',
  downloadsAtOnce: 10,
  whyForbidden:
    'Common Crawl answers so to an address that has made too many requests at once, and the block can last. ' +
    'Stop other downloads from this network, wait, and run again with fewer, such as "resources: { downloads: 4 }", ' +
    'or from a mirror in "base-url". Finished files are kept',
};

export const WIKIMEDIA: Service = {
  domain: 'wikimedia.org',
  folder: '/mediawiki_content_current/',
  downloadsAtOnce: 3,
  whyForbidden:
    'Wikimedia refuses clients that give no contact or open more than 3 connections. ' +
    `Set ${CONTACT_VARIABLE} to your e-mail address or web page, and stop other downloads from this network`,
};

export const COMMON_CRAWL_URL = 'https://data.commoncrawl.org';

/** The URL of a file in Common Crawl's bucket. A file is known by its URL at either address. */
export function commonCrawlUrlOf(address: string): string | undefined {
  const key = /^s3:\/\/commoncrawl\/(.*)$/is.exec(address)?.[1];
  return key === undefined ? undefined : `${COMMON_CRAWL_URL}/${key}`;
}

/** The names of AWS's variables that are set: credentials, region, endpoint and profile among them. */
export function awsVariables(): string[] {
  return Object.keys(process.env).filter((name) => name.startsWith('AWS_'));
}

export function serviceAt({ hostname, pathname }: URL): Service | undefined {
  return [COMMON_CRAWL, WIKIMEDIA].find(
    ({ domain, folder }) => `.${hostname}`.endsWith(`.${domain}`) || pathname.includes(folder),
  );
}

export function userAgent(): string {
  // A header holds printable ASCII only.
  const contact = process.env[CONTACT_VARIABLE]?.trim().replace(/[^ -~]+/g, encodeURIComponent);
  return `affinage/${RELEASE}${contact ? ` (${contact})` : ''}`;
}
