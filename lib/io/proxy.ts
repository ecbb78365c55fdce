import { BlockList, isIP } from 'node:net';
import { unescape as percentDecoded } from 'node:querystring';
import type { ProxyAgent } from 'undici';
import { DataError } from '../messages/errors.js';

/** Which proxy a request goes through, by the variables that curl reads. */

export interface ProxyServer {
  readonly url: URL;
  /** For messages: its address and its variable, without credentials. */
  readonly name: string;
}

const PROTOCOLS = ['http:', 'https:', 'socks5:', 'socks:'];

export const PROXY_VARIABLES: readonly string[] = ['http', 'https', 'all', 'no'].flatMap(variablesFor);

function variablesFor(scheme: string): string[] {
  return [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`];
}

function isInRange(host: string, network: string, bits: number): boolean {
  const version = isIP(host);
  if (!version || version !== isIP(network) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(host, family);
}

/** An entry of `no_proxy` is `*`, a range of addresses, or a host with its subdomains and perhaps a port. */
function isExempt({ hostname, port, protocol }: URL): boolean {
  const withoutBrackets = (text: string): string => text.replace(/[[\]]/g, '');
  const host = withoutBrackets(hostname);
  const names = [`.${host}`, `.${host}:${port || (protocol === 'https:' ? 443 : 80)}`];
  const entries = withoutBrackets(process.env.no_proxy || process.env.NO_PROXY || '').toLowerCase();
  return entries.split(/[,\s]+/).some((entry) => {
    const range = /^(.+)\/(\d+)$/.exec(entry);
    if (range) return isInRange(host, range[1], Number(range[2]));
    return entry === '*' || (entry !== '' && names.some((name) => name.endsWith(entry.replace(/^(\*?\.)?/, '.'))));
  });
}

export function proxyFor(target: URL): ProxyServer | undefined {
  // Unlike curl, we let http_proxy serve https too, as undici and npm do.
  const schemes = target.protocol === 'https:' ? ['https', 'all', 'http'] : ['http', 'all'];
  const variable = schemes.flatMap(variablesFor).find((name) => process.env[name]);
  if (!variable || isExempt(target)) return undefined;
  const value = (process.env[variable] as string).trim().replace(/^socks5h:/i, 'socks5:');
  const address = value.includes('://') ? value : `http://${value}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !PROTOCOLS.includes(url.protocol)) {
    throw new DataError(
      `${variable} is not the address of an HTTP or SOCKS5 proxy. Write it as host:3128 or ` +
        'http://user:password@host:3128, with any "/", "?" or "#" in the password percent-encoded',
    );
  }
  return { url, name: `the proxy ${url.host} (from ${variable})` };
}

/** undici's options for a proxy. It would send a SOCKS proxy's password still percent-encoded. */
export function agentOptions({ url }: ProxyServer): ProxyAgent.Options {
  const [username, password] = [url.username, url.password].map((part) => percentDecoded(part));
  // Squid allows a tunnel only to port 443, so plain HTTP goes to the proxy as it is.
  const options = { uri: url.href, token: basicCredentials(url), username, password, proxyTunnel: false };
  return options;
}

/** The value of an authorization header for a URL's `user:password@`, if it has one. */
export function basicCredentials({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64')}`;
}
