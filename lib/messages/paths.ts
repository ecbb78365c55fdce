import { join, relative } from 'node:path';

/** A path as a message shows it: relative to the working folder if it lies below it. */
export function shownPath(path: string): string {
  if (isRemote(path)) return path;
  const short = relative(process.cwd(), path);
  return short.startsWith('..') ? path : short || '.';
}

export function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

export function isOnS3(location: string): boolean {
  return /^s3:\/\//i.test(location);
}

export function isOnHub(location: string): boolean {
  return /^hf:\/\//i.test(location);
}

/** Whether it is a remote address that takes globs, as a URL does not. */
export function isListedRemotely(location: string): boolean {
  return isOnS3(location) || isOnHub(location);
}

export function isRemote(location: string): boolean {
  return isUrl(location) || isListedRemotely(location);
}

/** Joins steps to a folder's path or remote address. */
export function within(folder: string, ...steps: string[]): string {
  return isRemote(folder) ? `${folder}/${join(...steps)}` : join(folder, ...steps);
}
