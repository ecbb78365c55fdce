import { z } from 'zod';
import { toFileReference } from '../params.js';

/**
 * zod hands a default on without parsing it, so `file().default('words.txt')` would give a bare string that nothing
 * hashes. This copies a schema so that every default with a `file()` in it is parsed like a written value.
 */

type Schema = z.core.$ZodType;

/** The fields of zod's definitions that hold other schemas. */
const INNER = 'innerType shape catchall element items rest valueType options left right in out'.split(' ');

export function withFileDefaults(root: z.ZodType): z.ZodType {
  /** The schemas visited so far, each with its copy if it holds a file. It stops the walk of a recursive schema. */
  const copies = new Map<Schema, Schema | undefined>([[toFileReference, toFileReference]]);

  function copyOfField(field: unknown): unknown {
    if (field === null || typeof field !== 'object') return undefined;
    if ('_zod' in field) return copyOf(field as Schema);
    const copied = Object.entries(field).flatMap(([name, item]) => {
      const copy = copyOfField(item);
      return copy ? [[name, copy]] : [];
    });
    if (copied.length === 0) return undefined;
    return Object.assign(Array.isArray(field) ? [...field] : { ...field }, Object.fromEntries(copied));
  }

  function copyOf(schema: Schema): Schema | undefined {
    if (copies.has(schema)) return copies.get(schema);
    copies.set(schema, undefined);
    const { def } = (schema as z.core.$ZodTypes)._zod;
    const fields = Object.fromEntries(INNER.map((name) => [name, Reflect.get(def, name)]));
    const copied = copyOfField(fields) as typeof fields | undefined;
    let copy: Schema | undefined;
    if (def.type === 'lazy') copy = copyOf((schema as z.core.$ZodLazy)._zod.innerType);
    else if (!copied) return undefined;
    else if (def.type === 'default') copy = z.prefault(copied.innerType, () => def.defaultValue);
    else if (def.type === 'catch')
      copy = z.catch(copied.innerType, (context) => z.parse(copied.innerType, def.catchValue(context)));
    else copy = z.core.clone(schema, { ...def, ...copied });
    copies.set(schema, copy);
    return copy;
  }

  // A schema of zod 3 cannot hold a `file()`.
  return ('_zod' in root ? (copyOf(root) ?? root) : root) as z.ZodType;
}
