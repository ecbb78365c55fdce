import { createHash } from 'node:crypto';
import { defineMapper, z } from 'affinage';

/** Makes a corpus worse in a known way, so that a comparison has a right answer. */

function stripAccents(text: string): string {
  return text.normalize('NFD').replace(/\p{M}/gu, '');
}

/** The order follows from the line alone, so that the same text is always damaged alike. */
function shuffleWords(line: string): string {
  const draws = createHash('shake128', { outputLength: 4 * line.length + 4 })
    .update(line)
    .digest();
  const words = line.split(' ').map((word, at) => ({ word, draw: draws.readUInt32LE(4 * at) }));
  return words
    .sort((one, other) => one.draw - other.draw)
    .map(({ word }) => word)
    .join(' ');
}

export default defineMapper({
  name: 'damage',
  params: z.object({ how: z.enum(['accents', 'order']) }),
  mapDocument: ({ text }, { how }) => ({
    text: how === 'accents' ? stripAccents(text) : text.split('\n').map(shuffleWords).join('\n'),
  }),
});
