import { DataError } from '../../lib/messages/errors.js';
import { suggest } from '../../lib/messages/suggest.js';
import type { Input } from '../task/values.js';

/** A stage may sort its rows into several outputs, named `stage@output`. Each shard's `folder` says which it is in. */

/** No other name gives these folders, since a percent sign is otherwise followed by two digits. */
export const NULL_OUTPUT = '%null';
export const EMPTY_OUTPUT = '%empty';

/** Any text as one step of a path. A leading underscore is escaped too, since pandas and Spark pass over such names. */
export function pathSegment(text: string): string {
  const escaped = (character: string): string =>
    Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
  return text.replace(/^[_.]|[^\w.-]/gu, escaped);
}

/** The folder of the output that a user has named. */
export function outputFolder(name: string): string {
  return name === NULL_OUTPUT || name === EMPTY_OUTPUT ? name : pathSegment(name);
}

export function outputName(folder: string): string {
  return folder === NULL_OUTPUT || folder === EMPTY_OUTPUT ? folder : decodeURIComponent(folder);
}

/** Cuts `stage@output` at its first `@`, since an output may hold more. */
export function splitAtOutput(text: string): [stage: string, output?: string] {
  const at = text.indexOf('@');
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

/** The shards of one output. A trial sees only some rows, so there an output may be absent. */
export function pickOutput(result: Input, folder: string, stage: string, isTrial = false): Input {
  const shards = result.shards.filter((shard) => shard.folder === folder);
  if (shards.length > 0 || result.shards.length === 0 || isTrial) return { ...result, shards };
  const names = [...new Set(result.shards.flatMap((shard) => shard.folder ?? []))].map(outputName);
  throw new DataError(`"${stage}" has no output "${outputName(folder)}". ${suggest(outputName(folder), names)}`);
}
