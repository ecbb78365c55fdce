import { readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from 'yaml';
import { UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { withoutSecrets } from '../../lib/messages/secrets.js';
import { suggest } from '../../lib/messages/suggest.js';

/** Pipeline values that remember where they were written, for messages and for relative paths and names. */

const MOST_BYTES = 16_000_000;
const MOST_DEPTH = 32;
/** Bounds what YAML aliases can multiply a small file into. */
const MOST_VALUES = 1_000_000;

export interface Origin {
  /** `file:line`, or the `--set` that gave the value. */
  readonly place: string;
  /** What a relative path is relative to. */
  readonly folder: string;
  /** The prefix under which a stage's name is looked up first. */
  readonly prefix: string;
  /** Set on the placeholder for a required variable that has no value. */
  readonly missingVariable?: MissingVariable;
}

export interface MissingVariable {
  readonly variable: string;
  readonly advice: string;
}

export function askFor({ variable, advice }: MissingVariable): string {
  return `"${variable}" has no value: give one with --set ${variable}=… ${advice}`;
}

export type Scalar = string | number | boolean | null;

export interface Located {
  readonly origin: Origin;
  readonly value: Scalar | Located[] | Map<string, Located>;
  /** A number or a boolean as it was typed, such as `07` or `1.10`. */
  readonly typed?: string;
}

/** A scalar as it stands inside a text. */
export function textOf({ value, typed }: Located): string {
  return typed ?? String(value);
}

export function refuse({ place }: Origin, message: string): never {
  throw new UsageError(`${withoutSecrets(place)}: ${withoutSecrets(message)}`);
}

function convert(document: Document, outermost: Origin, originOf: (offset?: number) => Origin): Located {
  let values = 0;
  /** Each anchor is converted once, and counted each time that it is used. */
  const anchors = new Map<string, { located: Located; values: number; depth: number }>();
  let deepest = 0;
  const count = (origin: Origin, more: number, depth: number): void => {
    values += more;
    deepest = Math.max(deepest, depth);
    if (depth > MOST_DEPTH) refuse(origin, `values may be nested ${MOST_DEPTH} deep at most`);
    if (values > MOST_VALUES) refuse(origin, 'a pipeline file may hold a million values at most');
  };
  const locatedOf = (node: unknown, origin: Origin, depth: number): Located => {
    const inner = (child: unknown, at: unknown): Located => visit(child, originOf((at as Node)?.range?.[0]), depth + 1);
    if (isSeq(node)) return { origin, value: node.items.map((item) => inner(item, item)) };
    if (isMap(node))
      return {
        origin,
        value: new Map(
          node.items.map(({ key, value }) => [
            isScalar(key) ? (key.source ?? String(key)) : String(key),
            inner(value, key),
          ]),
        ),
      };
    if (!isScalar(node)) return { origin, value: null };
    const value = node.value as Scalar;
    return { origin, value, typed: ['number', 'boolean'].includes(typeof value) ? node.source : undefined };
  };
  const visit = (node: unknown, origin: Origin, depth: number): Located => {
    if (isAlias(node)) {
      const anchor =
        anchors.get(node.source) ?? refuse(origin, `"*${node.source}" names no anchor. Put a glob in quotes.`);
      count(origin, anchor.values, depth + anchor.depth);
      return { ...anchor.located, origin };
    }
    const [valuesBefore, deepestBefore] = [values, deepest];
    deepest = depth;
    count(origin, 1, depth);
    const located = locatedOf(node, origin, depth);
    const anchor = (node as Node | null)?.anchor;
    if (anchor) anchors.set(anchor, { located, values: values - valuesBefore, depth: deepest - depth });
    deepest = Math.max(deepest, deepestBefore);
    return located;
  };
  return visit(document.contents, outermost, 0);
}

/** Parses a pipeline file once. What it returns gives the file's values under any prefix. */
export function readLocated(file: string): (prefix: string) => Located {
  const [shown, folder] = [shownPath(file), dirname(file)];
  const originAt = (line: number, prefix = ''): Origin => ({ place: `${shown}:${line}`, folder, prefix });
  if (statSync(file).size > MOST_BYTES) refuse(originAt(1), 'a pipeline file may hold 16 MB at most');
  const lineCounter = new LineCounter();
  // YAML ends a line at a lone CR too, which the parser does not.
  const text = readFileSync(file, 'utf8').replace(/\r\n?/g, '\n');
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const lineOf = (offset = 0): number => lineCounter.linePos(offset).line;
  for (const error of document.errors)
    refuse(originAt(lineOf(error.pos[0])), `this is not valid YAML: ${error.message}`);
  return (prefix) => convert(document, originAt(1, prefix), (offset) => originAt(lineOf(offset), prefix));
}

/** A value typed on the command line: a number, boolean, null, quoted text, list or mapping as in YAML, else text as it stands. */
export function parseLocated(text: string, origin: Origin): Located {
  const isYaml = text !== '-' && /^([[{].*[\]}]|".*"|'.*'|[-+.\de]+|true|false|null|)$/is.test(text);
  const document = isYaml ? parseDocument(text) : undefined;
  // A glob such as [*a] reads as an alias.
  const isValid = document?.errors.length === 0 && !/[[{,]\s*\*/.test(text);
  return isValid ? convert(document, origin, () => origin) : { origin, value: text };
}

/** The value without its origins. A mapping leaves out what is null, so an unset variable gives the default. */
export function plain({ value }: Located): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (!(value instanceof Map)) return value;
  return Object.fromEntries([...value].flatMap(([name, item]) => (item.value === null ? [] : [[name, plain(item)]])));
}

/** The value at the path, or as far along it as there is one. */
export function locatedAt(root: Located, path: readonly PropertyKey[]): Located {
  let found = root;
  for (const step of path) {
    const { value } = found;
    found = (value instanceof Map ? value.get(String(step)) : Array.isArray(value) && value[Number(step)]) || found;
  }
  return found;
}

export function itemsOf(located: Located | undefined): Located[] {
  if (!located || located.value === null) return [];
  return Array.isArray(located.value) ? located.value : [located];
}

export function entriesOf(located: Located | undefined, what: string): Map<string, Located> {
  if (!located || located.value === null) return new Map();
  if (located.value instanceof Map) return located.value;
  return refuse(located.origin, `${what} must be a mapping of names to values, not ${JSON.stringify(plain(located))}`);
}

/** `Min_Chars` is `min-chars`. */
export function keyword(name: string): string {
  return name.toLowerCase().replaceAll('_', '-');
}

/** A mapping whose names are affinage's own. */
export function fieldsOf(located: Located, what: string, valid?: readonly string[]): Map<string, Located> {
  const fields = new Map<string, Located>();
  for (const [name, item] of entriesOf(located, what)) {
    if (valid && !valid.includes(keyword(name)))
      refuse(item.origin, `${what} has no "${name}". ${suggest(name, valid)}`);
    if (fields.has(keyword(name))) refuse(item.origin, `${what} gives "${keyword(name)}" twice`);
    fields.set(keyword(name), item);
  }
  return fields;
}
