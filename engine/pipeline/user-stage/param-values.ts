import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { UsageError } from '../../../lib/messages/errors.js';
import { Reference } from '../params.js';

/**
 * Keys, manifests and tasks hold JSON, but a schema may make a RegExp, a Set or a function of a parameter. Such a
 * value travels as a marker with what the user wrote, and is parsed again wherever the stage's code needs it.
 */

type Step = string | number;

export interface Marker {
  /** Absent where the schema's default applies. */
  readonly $written?: unknown;
  /** The path to the part of the schema that parses it. */
  readonly $param: readonly Step[];
  /** The path to the value inside what that gives. */
  readonly $within?: readonly Step[];
}

const WRAPPERS = ['optional', 'nullable', 'nonoptional', 'default', 'prefault', 'readonly'];

export function isMarker(value: unknown): value is Marker {
  return isContainer(value) && Array.isArray(value.$param);
}

function isContainer(value: unknown): value is Record<Step, unknown> {
  if (value === null || typeof value !== 'object') return false;
  return Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

function isScalar(value: unknown): boolean {
  return value === null || ['string', 'boolean', 'undefined'].includes(typeof value) || Number.isFinite(value);
}

function isJson(value: unknown): boolean {
  return isContainer(value) ? Object.values(value).every(isJson) : isScalar(value) || value instanceof Reference;
}

function holdsReference(value: unknown, seen = new Set<unknown>()): boolean {
  if (value instanceof Reference) return true;
  if (value === null || typeof value !== 'object' || ArrayBuffer.isView(value) || seen.has(value)) return false;
  seen.add(value);
  const items = value instanceof Set || value instanceof Map ? [...value] : Object.values(value);
  return items.some((item) => holdsReference(item, seen));
}

function mapItems(container: object, change: (item: unknown, step: Step) => unknown): unknown {
  if (Array.isArray(container)) return container.map(change);
  return Object.fromEntries(Object.entries(container).map(([name, item]) => [name, change(item, name)]));
}

/** The schema that alone decides the item at `step`. There is none below a transform, which sees all the items. */
function schemaOfItem(schema: z.ZodType, step: Step): z.ZodType | undefined {
  const def = (schema as unknown as Partial<z.core.$ZodTypes>)._zod?.def;
  if (!def || def.checks?.some((check) => check._zod.def.check === 'overwrite')) return undefined;
  if (def.type === 'object') return (def.shape[step] ?? def.catchall) as z.ZodType | undefined;
  if (def.type === 'array') return def.element as z.ZodType;
  return WRAPPERS.includes(def.type) ? schemaOfItem(Reflect.get(def, 'innerType'), step) : undefined;
}

/** A file enters a key by its content, so its path is left out of what was written beside it. */
function withoutPaths(written: unknown, parsed: unknown): unknown {
  if (parsed instanceof Reference && parsed.texts[0] === written) return 'file';
  if (!isContainer(written) || !isContainer(parsed)) return written;
  return mapItems(written, (item, step) => withoutPaths(item, parsed[step]));
}

function inside(marker: Marker, step: Step): Marker {
  return { ...marker, $within: [...(marker.$within ?? []), step] };
}

/**
 * Puts one marker on the largest value that it can, but never around a file or a stage, which the engine must resolve.
 */
function mark(parsed: unknown, marker: Marker): unknown {
  if (isJson(parsed)) return parsed;
  if (!holdsReference(parsed)) return marker;
  if (isContainer(parsed)) return mapItems(parsed, (item, step) => mark(item, inside(marker, step)));
  throw new UsageError('a file() inside a Set, a Map or a class cannot be hashed. Keep it in a list or a mapping.');
}

/** What `schema` made of `written`, with a marker in place of each value that JSON cannot hold. */
export function encodeParams(schema: z.ZodType, written: unknown, parsed: unknown, path: Step[] = []): unknown {
  if (isJson(parsed)) return parsed;
  if (!isContainer(parsed) || !isContainer(written) || !Object.keys(parsed).every((step) => schemaOfItem(schema, step)))
    return mark(parsed, { ...(written !== undefined && { $written: withoutPaths(written, parsed) }), $param: path });
  return mapItems(parsed, (item, step) =>
    encodeParams(schemaOfItem(schema, step) as z.ZodType, written[step], item, [...path, step]),
  );
}

/** The parameters with what the schema makes in place of each marker. `onRevived` hears of each. */
export function reviveParams<Params>(
  schema: z.ZodType,
  params: Params,
  onRevived?: (value: unknown, marker: Marker) => void,
): Params {
  const revive = (value: unknown): unknown => {
    if (!isMarker(value)) return isContainer(value) ? mapItems(value, revive) : value;
    const { $written, $param, $within = [] } = value;
    const parser = $param.reduce((outer, step) => schemaOfItem(outer, step) as z.ZodType, schema);
    const revived = $within.reduce((outer, step) => Reflect.get(outer as object, step), parser.parse($written));
    onRevived?.(revived, value);
    return revived;
  };
  return revive(params) as Params;
}

function copyOf(value: unknown): unknown {
  return isContainer(value) ? mapItems(value, copyOf) : value;
}

/** The parameters of one flow. It remembers the marker of each revived value, for the flow to pass on to its calls. */
export class FlowParams<Params> {
  readonly revived: Params;
  /** The copy shows whether the flow has since changed a list or a mapping. */
  readonly #origins = new Map<unknown, { marker: Marker; copy: unknown }>();

  constructor(schema: z.ZodType, params: Params) {
    this.revived = reviveParams(schema, params, (value, marker) => this.#remember(value, marker));
  }

  #remember(value: unknown, marker: Marker): void {
    if (isJson(value)) return;
    this.#origins.set(value, { marker, copy: copyOf(value) });
    if (isContainer(value)) mapItems(value, (item, step) => this.#remember(item, inside(marker, step)));
  }

  encode(value: unknown): unknown {
    const origin = this.#origins.get(value);
    if (origin && isDeepStrictEqual(value, origin.copy)) return origin.marker;
    if (isContainer(value)) return mapItems(value, (item) => this.encode(item));
    if (isScalar(value) || typeof value === 'number') return value;
    throw new UsageError(
      `its flow gives a phase a ${Object(value).constructor.name} of its own making, which a key cannot hold. ` +
        'Pass JSON, or a value of flow.params as it is.',
    );
  }
}

/** Keys sort the names of a mapping, but a stage may read it in order, as it would a list of rules. */
export function orderOfMappings(params: unknown): string | undefined {
  const unsorted: string[][] = [];
  const visit = (value: unknown): void => {
    if (!isContainer(value)) return;
    const names = Array.isArray(value) || isMarker(value) ? [] : Object.keys(value);
    if (!isDeepStrictEqual(names, names.toSorted())) unsorted.push(names);
    for (const item of Object.values(value)) visit(item);
  };
  for (const value of Object.values(params as object)) visit(value);
  return unsorted.length > 0 ? sha256(JSON.stringify(unsorted)) : undefined;
}
