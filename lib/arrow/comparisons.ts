import { type ASTNode, parse } from '@marcbachmann/cel-js';
import { DataType, Precision, type RecordBatch } from 'apache-arrow';
import { cellReader } from './cells.js';
import { columnData, hasColumn } from './columns.js';
import { asWritten, pathOf } from './condition.js';
import { isJsonField } from './json-text.js';

/** The places where a condition in CEL compares a column with a number. */

const MIRRORED = { '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;
const LOGICAL = ['&&', '||', '!_', '?:'];
const HUGE = '1.0e308';

export interface NumberComparison {
  /** The column, and the fields within it. */
  readonly path: readonly string[];
  /** As it reads with the column on the left. */
  readonly operator: keyof typeof MIRRORED;
  readonly value: number;
  /** The whole condition, with the number moved so far that the comparison always holds, and so far that it never does. */
  readonly always: string;
  readonly never: string;
}

function columnIn(node: ASTNode): string[] | undefined {
  if (node.op === 'call' && node.args[0] === 'double') return columnIn(node.args[1][0]);
  const path = pathOf(node);
  return path && path[0] === 'row' && path.length > 1 ? path.slice(1) : path;
}

function numberIn(node: ASTNode): { literal: ASTNode; sign: number } | undefined {
  const [literal, sign] = node.op === '-_' ? [node.args, -1] : [node, 1];
  return literal.op === 'value' && ['number', 'bigint'].includes(typeof literal.args) ? { literal, sign } : undefined;
}

function* comparisonsUnder(node: ASTNode, source: string): Generator<NumberComparison> {
  const operands = [node.args].flat() as ASTNode[];
  if (LOGICAL.includes(node.op)) for (const operand of operands) yield* comparisonsUnder(operand, source);
  if (!(node.op in MIRRORED)) return;
  for (const side of [0, 1]) {
    const [path, number] = [columnIn(operands[side]), numberIn(operands[1 - side])];
    if (!path || !number) continue;
    const written = node.op as keyof typeof MIRRORED;
    const operator = side === 0 ? written : MIRRORED[written];
    const { literal, sign } = number;
    const movedTo = (direction: number): string =>
      `${source.slice(0, literal.start)}(${direction * sign < 0 ? '-' : ''}${HUGE})${source.slice(literal.end)}`;
    const lenient = operator.startsWith('<') ? 1 : -1;
    yield { path, operator, value: sign * Number(literal.args), always: movedTo(lenient), never: movedTo(-lenient) };
  }
}

export function comparisonsIn(source: string): NumberComparison[] {
  return [...comparisonsUnder(parse(source).ast, source)];
}

/** Gives each row's number at a path, or NaN where it has none. */
export function numbersAt(batch: RecordBatch, [column, ...fields]: readonly string[]): (row: number) => number {
  if (!hasColumn(batch, column)) return () => Number.NaN;
  const data = columnData(batch, column);
  const cellAt = cellReader(data);
  const type = fields.reduce<DataType | undefined>(
    (outer, name) => outer?.children?.find((field) => field.name === name)?.type,
    data.type,
  );
  // The score must be the very number that the condition compares.
  const asCompared = DataType.isFloat(type) && type.precision === Precision.SINGLE ? asWritten : Number;
  const isJson = batch.schema.fields.some((field) => field.name === column && isJsonField(field));
  return (row) => {
    const cell = isJson ? JSON.parse(String(cellAt(row))) : cellAt(row);
    return asCompared(fields.reduce((value, name) => value?.[name], cell) ?? Number.NaN);
  };
}
