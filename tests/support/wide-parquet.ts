import { parquetWriteBuffer } from 'hyparquet-writer';
import { sha256 } from '../../lib/algorithms/hashing.js';

/** 2,000 short documents in 20 row groups. Nine tenths of the file are a column that nobody needs. */
export function wideParquet({ hasIds = true, word = 'brie' } = {}) {
  const column = (name: string, cell: (row: number) => string) => ({
    name,
    data: Array.from({ length: 2000 }, (_, row) => cell(row)),
  });
  const columnData = [
    ...(hasIds ? [column('id', (row) => `${word}-${row}`)] : []),
    column('text', (row) => `${word} numéro ${row}`),
    column('ballast', (row) => Array.from({ length: 8 }, (_, part) => sha256(`${row} ${part}`)).join('')),
  ];
  return Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 100 }));
}
