import { z } from 'zod';
import { UsageError } from '../../lib/messages/errors.js';
import { parseBytes } from '../../lib/messages/units.js';
import type { Kind } from '../../schemas/kinds.js';
import type { FileRef, Input, Source } from '../task/values.js';

/**
 * Parameter types that the engine resolves before a flow sees them. Each parses to a `Reference`, and is typed
 * as what that becomes. Add `.optional()` and `.describe()` as with any other schema.
 */
export class Reference {
  constructor(
    readonly target: Target,
    readonly texts: readonly string[],
  ) {}

  /** A user's schema may take this for the file that it is typed as. */
  get path(): never {
    throw new UsageError('file() gives its file only after the parameters are parsed. Read it in the phase.');
  }
}

/** Some files that a stage with these parameters would write at a destination. */
type FilesAt = (path: string, params: object, input?: Kind) => string[];

export type Target =
  | { readonly is: 'sources' | 'file' | 'shared-files' | 'path' }
  | { readonly is: 'destination'; readonly filesAt: FilesAt }
  | { readonly is: 'stage'; readonly kinds: readonly Kind[] }
  | { readonly is: 'file-or-stage'; readonly kinds: readonly Kind[]; readonly file?: string };

const text = z.string().min(1);
const name = z.union([text, z.number().transform(String)], { error: 'expected the name of a stage' });

function reference<Resolved>(schema: z.ZodType<string | string[]>, target: Target): z.ZodType<Resolved> {
  return schema.transform((texts) => new Reference(target, [texts].flat()) as Resolved);
}

const patterns = z.union([text, z.array(text).min(1)], { error: 'expected a path, glob or URL, or a list of them' });

/** A path, a remote address or a glob, or a list of them, to be streamed. */
export function sources(): z.ZodType<Source[]> {
  return reference(patterns, { is: 'sources' });
}

/** The same, as whole files that the stage loads through `heldOnce`. A URL is downloaded into the store. */
export function sharedFiles(): z.ZodType<FileRef[]> {
  return reference(patterns, { is: 'shared-files' });
}

/** The last step of every `file()`, by which one is recognised inside another schema. */
export const toFileReference: z.ZodType = z.transform((path: string) => new Reference({ is: 'file' }, [path]));

/** Its default is a path, as a pipeline would give it. */
export type FileSchema = { default(path: string): z.ZodType<FileRef> } & z.ZodType<FileRef>;

/** One file at any address, whose content enters the key. A remote one is downloaded into the store. */
export function file(): FileSchema {
  return text.pipe(toFileReference as z.ZodType<unknown, string>) as unknown as FileSchema;
}

/** A folder at any address. It need not exist, and a path is made absolute. */
export function path(): z.ZodType<string> {
  return reference(text, { is: 'path' });
}

/** A path, made absolute, or a place in a bucket, that the stage writes to. It may overlap no input, no other destination and not the store. */
export function destination(filesAt: FilesAt = (path) => [path]): z.ZodType<string> {
  return reference(text, { is: 'destination', filesAt });
}

/** Another stage, or `name@part`. */
export function stage(...kinds: Kind[]): z.ZodType<Input> {
  return reference(name, { is: 'stage', kinds });
}

/** A path or URL, or a stage whose folder holds `file`. */
export function fileOrStage(file: string, ...kinds: Kind[]): z.ZodType<FileRef> {
  return reference(name, { is: 'file-or-stage', kinds, file });
}

/** Another stage, or a path or URL. */
export function stageOrFile(...kinds: Kind[]): z.ZodType<Input | FileRef> {
  return reference(name, { is: 'file-or-stage', kinds });
}

/** One of some words, typed in any letter case. */
export function choice<const Word extends string>(...words: [Word, ...Word[]]): z.ZodType<Word> {
  return z.preprocess((value) => (typeof value === 'string' ? value.toLowerCase() : value), z.enum(words));
}

export function seed(): z.ZodType<number> {
  return z.int().min(0).max(0xffffffff).default(1).describe('Fixes every random draw.');
}

/** An amount such as `4GB` or `2.5 MB`, in bytes. A GB is 10⁹ bytes. */
export function byteSize(): z.ZodType<number> {
  const error = 'expected a size such as 4GB or 2.5MB';
  return z.union([z.number(), z.string()], { error }).transform((value, context) => {
    const bytes = parseBytes(String(value)) ?? 0;
    if (bytes === 0) context.addIssue({ code: 'custom', message: error });
    return bytes;
  });
}
