import type { ParquetParsers, SchemaTree } from 'hyparquet';
import { dateText, decimalText, timestampText } from '../../arrow/spelling.js';
import { isRow, type Row } from './record.js';

/** Exact text for the Parquet types that hyparquet would round to a double or to a millisecond. */

export const TIME_PARSERS: Partial<ParquetParsers> = {
  timestampFromMilliseconds: (ticks) => timestampText(ticks, 3),
  timestampFromMicroseconds: (ticks) => timestampText(ticks, 6),
  timestampFromNanoseconds: (ticks) => timestampText(ticks, 9),
  dateFromDays: dateText,
};

/** The integer behind a decimal, which Parquet stores as a number or as big-endian bytes. */
export function unscaled(stored: Uint8Array | bigint | number): bigint {
  if (!(stored instanceof Uint8Array)) return BigInt(stored);
  return BigInt.asIntN(8 * stored.length, BigInt(`0x0${Buffer.from(stored).toString('hex')}`));
}

/** Makes hyparquet give the decimals outside lists as they are stored. The result spells them out in a row. */
export function takeOverDecimals({ children }: SchemaTree): ((row: Row) => void)[] {
  return children.flatMap((child) => {
    const { element } = child;
    const { name, scale = 0 } = element;
    if (element.repetition_type === 'REPEATED') return [];
    if (element.converted_type !== 'DECIMAL') {
      return takeOverDecimals(child).map((spell) => (row: Row) => {
        if (isRow(row[name])) spell(row[name]);
      });
    }
    element.converted_type = undefined;
    return (row: Row) => {
      const stored = row[name] as Uint8Array | bigint | number | null | undefined;
      if (stored !== null && stored !== undefined) row[name] = decimalText(unscaled(stored), scale);
    };
  });
}
