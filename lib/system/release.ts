import { createRequire } from 'node:module';

/** The version of affinage that is running. */
export const RELEASE: string = createRequire(import.meta.url)('affinage/package.json').version;
