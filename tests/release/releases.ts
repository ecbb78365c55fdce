import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../../lib/system/cache-folder.js';
import { ROOT } from '../support/project.js';

export interface Release {
  commit: string;
  /** What the changelog tells users to change, as it applies to that release's manual. */
  replacements: { page: string; before: string; after: string }[];
}

export const RELEASES: Release[] = [{ commit: '04f8908', replacements: [] }];

export function folderOf({ commit }: Release) {
  return join(cacheFolder(), 'releases', commit);
}

/** A checkout of the release from this repository's history, installed and built once. */
export function built(release: Release) {
  const checkout = join(folderOf(release), 'checkout');
  if (existsSync(checkout)) return checkout;
  mkdirSync(folderOf(release), { recursive: true });
  const draft = mkdtempSync(`${checkout}-`);
  try {
    const archive = join(draft, 'release.tar');
    execFileSync('git', ['archive', '--output', archive, release.commit], { cwd: ROOT });
    execFileSync('tar', ['-xf', archive], { cwd: draft });
    execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: draft });
    execFileSync('npm', ['run', 'build'], { cwd: draft });
    if (!existsSync(checkout)) renameSync(draft, checkout);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return checkout;
}
