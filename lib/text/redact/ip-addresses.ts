import { BlockList, isIPv4, isIPv6 } from 'node:net';
import { isNumbering } from './numbering.js';
import { type Span, textBefore } from './span.js';

/** Public IP addresses. Each is replaced by one that is reserved for documentation, and so belongs to nobody. */

const V4_REPLACEMENT = '192.0.2.1';
const V6_REPLACEMENT = '2001:db8::1';

/** IANA's special-purpose ranges that are not reachable from the internet, with multicast and the reserved rest. */
const NOT_PUBLIC = new BlockList();
for (const range of [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12', '192.0.0.0/24'],
  ...['192.0.2.0/24', '192.168.0.0/16', '198.18.0.0/15', '198.51.100.0/24', '203.0.113.0/24', '224.0.0.0/3'],
  ...['2001:2::/48', '2001:db8::/32', '3fff::/20'],
]) {
  const [address, prefix] = range.split('/');
  NOT_PUBLIC.addSubnet(address, Number(prefix), isIPv4(address) ? 'ipv4' : 'ipv6');
}

/** Four numbers that are no part of a longer dotted number. */
const V4 = /\d(?<!\d\d|\d\.\d)\d{0,2}\.\d{1,3}\.\d{1,3}\.\d{1,3}(?!\.?\d)/g;
/** Every public address starts with four digits, of which the first is 2 or 3. */
const V6 =
  /[23](?<![a-z\d].|\b[\da-f]{1,4}:.)[\da-f]{3}(?::[\da-f]{0,4}){2,7}(?:(?:\.\d{1,3}){3})?(?![a-z\d]|:[\da-f])/gi;
/** As in the Python `rows[2000::2]`. */
const SLICE = /^\d+::\d*$/;

export function* findIpAddresses(text: string): Generator<Span> {
  for (const { 0: found, index: start } of text.matchAll(V6)) {
    const address = found.replace(/(?<!:):$/, '');
    if (isIPv6(address) && !SLICE.test(address) && !NOT_PUBLIC.check(address, 'ipv6'))
      yield { start, end: start + address.length, replacement: V6_REPLACEMENT };
  }
  for (const { 0: address, index: start } of text.matchAll(V4)) {
    const end = start + address.length;
    if (!isIPv4(address) || NOT_PUBLIC.check(address)) continue;
    if (!isNumbering(address, textBefore(text, start), text.slice(end, end + 10)))
      yield { start, end, replacement: V4_REPLACEMENT };
  }
}
