import { type ASTNode, Environment, type ParseResult, parse } from '@marcbachmann/cel-js';
import { DataType, type Field, Precision, type RecordBatch } from 'apache-arrow';
import { DataError, messageOf, UsageError } from '../messages/errors.js';
import { cellReader, isText } from './cells.js';
import { columnData, hasColumn } from './columns.js';
import { isJsonField } from './json-text.js';

/**
 * A condition on rows, in the Common Expression Language. A null is left out of what the condition sees, so that using
 * it is an error, which `||` and `&&` forgive where the other side decides. That is SQL's rule for nulls.
 */

const MOST_CHARACTERS = 20_000;
const MACROS = ['all', 'exists', 'exists_one', 'map', 'filter'];
/** CEL's own names for types, which are also likely names for columns. Such a column is given an alias. */
const TYPE_NAMES = ['int', 'uint', 'double', 'bool', 'string', 'bytes', 'list', 'map', 'type'];
const ALIAS = 'column__';
/** Stands for the row, for a column whose name is no identifier, as in `row['my-score']`. */
const ROW = 'row';

/** A column, and the fields within it. */
interface Use {
  readonly path: readonly string[];
  readonly isTestedForNull: boolean;
  /** Where it begins in the condition's text. */
  readonly start: number;
}

export function pathOf(node: ASTNode): string[] | undefined {
  if (node.op === 'id') return [node.args];
  if (node.op !== '.' && node.op !== '[]') return undefined;
  const [outer, key] = node.args;
  const step = typeof key === 'string' ? key : key.op === 'value' && key.args;
  const path = pathOf(outer);
  return path && typeof step === 'string' ? [...path, step] : undefined;
}

function rootOf(node: ASTNode): ASTNode {
  return node.op === '.' || node.op === '[]' ? rootOf(node.args[0]) : node;
}

function variableOf(column: string): string {
  return TYPE_NAMES.includes(column) ? ALIAS + column : column;
}

function isNode(value: unknown): value is ASTNode {
  return typeof value === 'object' && value !== null && 'op' in value;
}

function* usesIn(node: ASTNode, bound: readonly string[], isTestedForNull = false): Generator<Use> {
  const path = pathOf(node);
  if (path) {
    if (!bound.includes(path[0])) yield { path, isTestedForNull, start: rootOf(node).start };
    return;
  }
  const operands: ASTNode[] = node.op === 'value' ? [] : [node.args as unknown].flat(3).filter(isNode);
  const variable = node.op === 'rcall' && MACROS.includes(node.args[0]) ? pathOf(node.args[2][0] ?? node) : undefined;
  const testsNull = ['==', '!='].includes(node.op) && operands.some(({ op, args }) => op === 'value' && args === null);
  for (const operand of operands) yield* usesIn(operand, [...bound, ...(variable ?? [])], testsNull);
}

function celType(type: DataType): string {
  if (isText(type) || DataType.isTime(type)) return 'string';
  if (DataType.isInt(type)) return 'int';
  if (DataType.isFloat(type) || DataType.isDecimal(type)) return 'double';
  if (DataType.isBool(type)) return 'bool';
  if (DataType.isTimestamp(type) || DataType.isDate(type)) return 'google.protobuf.Timestamp';
  return DataType.isList(type) ? `list<${celType(type.valueType)}>` : 'dyn';
}

/** A 32-bit 0.7 is a little less than the double 0.7, so it is taken as the shortest decimal that gives it. */
export function asWritten(single: number): number {
  return (
    [6, 7, 8].map((digits) => Number(single.toPrecision(digits))).find((short) => Math.fround(short) === single) ??
    single
  );
}

/** From a cell to a value of `celType`. `keptNulls` are the paths within it that the condition compares with null. */
function celValue(cell: unknown, type: DataType, keptNulls: readonly (readonly string[])[]): unknown {
  if (cell === null) return null;
  if (DataType.isInt(type)) return BigInt(cell as number);
  if (DataType.isDecimal(type)) return Number(cell);
  if (DataType.isFloat(type) && type.precision === Precision.SINGLE) return asWritten(cell as number);
  if (DataType.isTimestamp(type)) return new Date((cell as string).replace(/Z?$/, 'Z'));
  if (DataType.isDate(type)) return new Date(cell as string);
  if (DataType.isList(type)) return (cell as unknown[]).map((item) => celValue(item, type.valueType, []));
  if (!DataType.isStruct(type)) return cell;
  const entries = type.children.map(({ name, type: inner }) => {
    const within = keptNulls.filter(([step]) => step === name).map((path) => path.slice(1));
    const value = celValue((cell as Record<string, unknown>)[name], inner, within);
    return value === null && !within.some((path) => path.length === 0) ? [] : [[name, value]];
  });
  return Object.fromEntries(entries.flat());
}

function holdsNull(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(holdsNull);
  return value === null || value === undefined;
}

function listed(fields: readonly Field[]): string {
  const typeOf = (field: Field): string =>
    isJsonField(field)
      ? 'JSON'
      : celType(field.type).replace('google.protobuf.T', 't').replace(/^dyn$/, String(field.type));
  return fields.map((field) => `${field.name} (${typeOf(field)})`).join(', ');
}

export class Condition {
  readonly #uses: readonly Use[];
  readonly #usesRow: boolean;
  readonly #aliased: string;

  /** Throws a `UsageError` that shows the place, if the text does not parse. */
  constructor(source: string) {
    try {
      if (source.length > MOST_CHARACTERS) throw new Error(`it is longer than ${MOST_CHARACTERS} characters`);
      const uses = [...usesIn(parse(source).ast, [])];
      const starts = uses
        .flatMap(({ path, start }) => (TYPE_NAMES.includes(path[0]) ? start : []))
        .sort((left, right) => right - left);
      this.#aliased = starts.reduce((text, start) => text.slice(0, start) + ALIAS + text.slice(start), source);
      const isInRow = ({ path }: Use): boolean => path[0] === ROW && path.length > 1;
      this.#usesRow = uses.some(isInRow);
      this.#uses = uses.map((use) => (isInRow(use) ? { ...use, path: use.path.slice(1) } : use));
    } catch (error) {
      const hint = /\b(and|or|not)\b/i.test(source) ? '\nCEL writes &&, || and ! for and, or and not.' : '';
      throw new UsageError(`the condition does not parse: ${messageOf(error)}${hint}`);
    }
  }

  get #columns(): string[] {
    return [...new Set(this.#uses.map(({ path }) => path[0]))];
  }

  /** Refuses a name that is not among the fields, which must be those of all the shards together. */
  check(fields: readonly Field[]): void {
    for (const { path } of this.#uses) {
      let known = fields;
      for (const [depth, step] of path.entries()) {
        const field = known.find(({ name }) => name === step);
        const name = path.slice(0, depth + 1).join('.');
        if (!field)
          throw new UsageError(`the condition names "${name}", which is no column. There are: ${listed(known)}`);
        if (!DataType.isStruct(field.type)) break;
        known = field.type.children;
      }
    }
    this.#compile(fields);
  }

  #nullTests(column: string): (readonly string[])[] {
    return this.#uses.filter((use) => use.isTestedForNull && use.path[0] === column).map(({ path }) => path.slice(1));
  }

  #compile(fields: readonly Field[]): ParseResult {
    const environment = new Environment({ homogeneousAggregateLiterals: false })
      .registerOperator('double == int', (left: number, right: bigint) => left === Number(right))
      .registerOperator('double * int', (left: number, right: bigint) => left * Number(right))
      .registerOperator('double / int', (left: number, right: bigint) => left / Number(right));
    if (this.#usesRow) environment.registerVariable(ROW, 'dyn');
    for (const name of this.#columns.filter(
      (column) => /^[A-Za-z_]\w*$/.test(column) && !environment.hasVariable(variableOf(column)),
    )) {
      const field = fields.find((one) => one.name === name);
      const isTyped = field && !isJsonField(field) && this.#nullTests(name).length === 0;
      environment.registerVariable(variableOf(name), isTyped ? celType(field.type) : 'dyn');
    }
    const { error, type } = environment.check(this.#aliased);
    const fault = error
      ? error.message
      : ['bool', 'dyn'].includes(String(type))
        ? undefined
        : `it gives ${type}, not true or false`;
    if (!fault) return environment.parse(this.#aliased);
    const hint = /string [<>=!]+ (int|double)/.test(fault)
      ? '\nFor a number that is stored as text, write double(column).'
      : '';
    throw new UsageError(
      `the condition is wrong: ${fault.replaceAll(ALIAS, '')}${hint}\nThe columns are: ${listed(fields)}`,
    );
  }

  /** Gives each row's answer, which is null where a null decides it. Only the columns that it names are read. */
  on(batch: RecordBatch): (row: number) => boolean | null {
    const { fields } = batch.schema;
    const evaluate = this.#compile(fields);
    const columns = this.#columns.map((name) => {
      const field = fields.find((one) => one.name === name);
      const nullTests = this.#nullTests(name);
      const cellAt = hasColumn(batch, name) ? cellReader(columnData(batch, name)) : () => null;
      const fromCell = (cell: unknown): unknown =>
        !field || cell === null
          ? null
          : isJsonField(field)
            ? JSON.parse(cell as string)
            : celValue(cell, field.type, nullTests);
      return {
        name,
        keepsNull: nullTests.some((path) => path.length === 0),
        valueAt: (row: number) => fromCell(cellAt(row)),
      };
    });
    return (row) => {
      const values: Record<string, unknown> = {};
      for (const { name, keepsNull, valueAt } of columns) {
        const value = valueAt(row);
        if (value !== null || keepsNull) values[name] = values[variableOf(name)] = value;
      }
      try {
        const answer = evaluate(this.#usesRow ? { ...values, [ROW]: values } : values);
        if (typeof answer === 'boolean') return answer;
        throw new Error(`it gives ${String(answer)}, not true or false`);
      } catch (error) {
        const valueAt = ({ path }: Use): unknown =>
          path.reduce<unknown>((value, step) => (value as typeof values)?.[step], values);
        if (this.#uses.map(valueAt).some(holdsNull)) return null;
        throw new DataError(messageOf(error));
      }
    };
  }
}
