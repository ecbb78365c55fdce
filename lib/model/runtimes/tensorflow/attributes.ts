/** The attributes of a TensorFlow operation, as we write them and as the binding takes them. */

/** TensorFlow's own numbers for its types. */
export const TYPES = { float32: 1, int32: 3, int64: 9, bool: 10, bfloat16: 14 } as const;

/** The members of the C API's TF_AttrType. */
export const ATTRIBUTE_KINDS = { string: 0, int: 1, float: 2, bool: 3, type: 4, shape: 5, tensor: 6 } as const;

export interface TensorValue {
  readonly type: number;
  readonly shape: readonly number[];
  readonly content: Uint8Array;
}

/** A bare number is an integer. */
export type Attribute =
  | string
  | boolean
  | number
  | { readonly float: number }
  | { readonly type: number }
  | { readonly tensor: TensorValue }
  | { readonly shape: readonly number[] };

export type Attributes = Readonly<Record<string, Attribute>>;

export interface BoundAttribute {
  readonly name: string;
  readonly type: number;
  readonly value: boolean | number | string | object;
}

export const FLOAT32: Attribute = { type: TYPES.float32 };
export const INT32: Attribute = { type: TYPES.int32 };
export const INT64: Attribute = { type: TYPES.int64 };

export function bindAttributes(attributes: Attributes): BoundAttribute[] {
  return Object.entries(attributes).map(([name, value]) => {
    if (typeof value === 'string') return { name, type: ATTRIBUTE_KINDS.string, value };
    if (typeof value === 'boolean') return { name, type: ATTRIBUTE_KINDS.bool, value };
    if (typeof value === 'number') return { name, type: ATTRIBUTE_KINDS.int, value };
    if ('float' in value) return { name, type: ATTRIBUTE_KINDS.float, value: value.float };
    if ('type' in value) return { name, type: ATTRIBUTE_KINDS.type, value: value.type };
    if ('tensor' in value) return { name, type: ATTRIBUTE_KINDS.tensor, value: value.tensor };
    return { name, type: ATTRIBUTE_KINDS.shape, value: value.shape };
  });
}
