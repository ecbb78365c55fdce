import { basename } from 'node:path';
import { isUrl } from '../messages/paths.js';

/** What the name of a file says of it. */

const PACKED_EXTENSION = /\.(gz|gzip|zst|zstd|bz2|xz)$/;
const NOTE = /^((readme([-_.][a-z]{2})?|licen[cs]e(-[a-z\d-]+)?|copying)(\.(txt|md|rst))?|dataset_infos?\.json)$/i;
const CHECKSUMS = /(^|[-_.])(sha(1|256|512)|md5|checksum)(sum)?s?(\.txt)?$/i;

function nameOf(location: string): string {
  return basename(isUrl(location) ? location.replace(/[?#].*/s, '') : location).toLowerCase();
}

export function isPacked(location: string): boolean {
  return PACKED_EXTENSION.test(nameOf(location));
}

/** The name in lower case, without its folder and without a codec's extension. */
export function unpackedName(location: string): string {
  return nameOf(location).replace(PACKED_EXTENSION, '');
}

/** Whether a file's name is one that describes the data beside it: a README, a licence or a list of checksums. */
export function isNote(name: string): boolean {
  return NOTE.test(name) || CHECKSUMS.test(name);
}
