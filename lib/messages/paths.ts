import { relative } from 'node:path';

/** A path as a message shows it: relative to the working folder if it lies below it. */
export function shownPath(path: string): string {
  const short = relative(process.cwd(), path);
  return short.startsWith('..') ? path : short || '.';
}

export function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}
