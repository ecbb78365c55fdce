import type { DatasetFile } from './dataset-file.js';

/** What the offsets of entities count. Python counts code points, JavaScript and Java UTF-16 units, and Go bytes. */

export const OFFSET_UNITS = ['code-points', 'utf-16', 'bytes'] as const;
export type OffsetUnit = (typeof OFFSET_UNITS)[number];

export interface GivenEntity {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  /** The text that the offsets should cover, if the file gives it. */
  readonly text?: string;
}

const UNITS: Record<OffsetUnit, { name: string; size: (character: string) => number }> = {
  'code-points': { name: 'code points', size: () => 1 },
  'utf-16': { name: 'UTF-16 units', size: ({ length }) => length },
  bytes: { name: 'bytes of UTF-8', size: (character) => Buffer.byteLength(character) },
};
const LEAST_SHORT_ENDS = 3;
const WITHIN_A_WORD = /^[\p{LC}\p{M}\p{N}]{2}$/u;

/** The index in a JavaScript string for each offset. One that falls inside a character has none. */
export function indexesOf(text: string, unit: OffsetUnit): (number | undefined)[] {
  const indexes: (number | undefined)[] = [0];
  let index = 0;
  for (const character of text) {
    for (let size = UNITS[unit].size(character); size > 1; size--) indexes.push(undefined);
    index += character.length;
    indexes.push(index);
  }
  return indexes;
}

export function isSameButForSpaces(one: string, other: string): boolean {
  return one.normalize('NFKC').replace(/\s/g, '') === other.normalize('NFKC').replace(/\s/g, '');
}

export function cutsAWord(text: string, index: number): boolean {
  return index > 0 && WITHIN_A_WORD.test(text.slice(index - 1, index + 1));
}

function fits(entity: GivenEntity, text: string, indexes: readonly (number | undefined)[]): boolean {
  const [start, end] = [indexes[entity.start], indexes[entity.end]];
  if (start === undefined || end === undefined) return false;
  const covered = text.slice(start, end);
  if (entity.text !== undefined) return isSameButForSpaces(covered, entity.text);
  return !/^\s|[\s,.。，]$/.test(covered) && !cutsAWord(text, start) && !cutsAWord(text, end);
}

/** Tries each unit on every entity, to notice a file whose offsets do not count code points. */
export class OffsetCheck {
  /** For each other unit, the entities that fit it alone, those that fit code points alone, and a first example. */
  readonly #rivals = OFFSET_UNITS.slice(1).map((unit) => ({ unit, wins: 0, losses: 0, place: '', example: '' }));

  /** All the entities, and those that stop one letter short of a word's end. */
  readonly #ends = { all: 0, short: 0, place: '' };

  constructor(private readonly file: DatasetFile) {}

  add(text: string, entities: readonly GivenEntity[], place: string): void {
    const usual = indexesOf(text, 'code-points');
    for (const entity of entities) {
      this.#ends.all++;
      const isShort = !fits(entity, text, usual) && fits({ ...entity, end: entity.end + 1 }, text, usual);
      if (isShort && this.#ends.short++ === 0) this.#ends.place = place;
    }
    for (const rival of this.#rivals) {
      const indexes = indexesOf(text, rival.unit);
      if (indexes.length === usual.length) continue;
      for (const entity of entities) {
        const doesFit = fits(entity, text, indexes);
        if (doesFit === fits(entity, text, usual)) continue;
        if (!doesFit) rival.losses++;
        else if (rival.wins++ === 0) {
          rival.place = place;
          rival.example = text.slice(indexes[entity.start], indexes[entity.end]).slice(0, 60);
        }
      }
    }
  }

  /** Throws if another unit fits the entities so far much better. */
  check(): void {
    const rival = this.#rivals.find(({ wins, losses }) => wins > 2 * losses);
    const { all, short, place } = this.#ends;
    if (!rival && short >= LEAST_SHORT_ENDS && short > all / 2) {
      const advice = 'Add 1 to each, or set "offsets: code-points" if they are right';
      this.file.fail(place, `the ends seem to give an entity's last character, and not the one after it. ${advice}`);
    }
    if (!rival) return;
    const cause = `the offsets seem to count ${UNITS[rival.unit].name}, by which an entity here is "${rival.example}"`;
    this.file.fail(rival.place, `${cause}. Set "offsets: ${rival.unit}", or "offsets: code-points" if they do not`);
  }
}
