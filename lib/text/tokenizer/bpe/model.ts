import { NumberBuilder, TextBuilder } from '../../../arrow/builders.js';
import type { TextColumn } from '../../../arrow/columns.js';
import { DataError } from '../../../messages/errors.js';
import { type Description, pairOf, type Step, specialIdsOf } from '../description.js';
import { BYTE_LEVEL_ALPHABET, BYTE_OF } from '../word-starts.js';

/** Reads a byte-level BPE tokenizer from its description, into the tables that its kernel needs. */

export interface BpeModel {
  /** The pre-tokenizer's steps, of which the last is ByteLevel. */
  readonly steps: readonly Step[];
  /** -1 for a byte that has no piece and no unknown token to stand for it, which Hugging Face's library leaves out. */
  readonly byteIds: Int32Array;
  /** The unknown token, if a run of it counts as one, or else -1. */
  readonly fusedId: number;
  /** For each merge in order: its left id, its right id and the id that they give. */
  readonly merges: Int32Array;
  /** With `ignore_merges`, a word that is a piece is taken whole. */
  readonly whole: { readonly words: TextColumn; readonly ids: Int32Array };
}

type Ids = ReadonlyMap<string, number>;

function flatSteps(step: Step | null): Step[] {
  if (step?.type !== 'Sequence') return step ? [step] : [];
  return ((step.pretokenizers ?? []) as Step[]).flatMap(flatSteps);
}

/** A merge that gives a special token is left out, so that text which spells one stays text. */
function mergeTable(merges: readonly unknown[], ids: Ids, specialIds: ReadonlySet<number>): Int32Array {
  const table = new NumberBuilder(Int32Array, 3 * merges.length);
  for (const [index, merge] of merges.entries()) {
    // The header of a merges.txt is sometimes copied in with its lines.
    if (typeof merge === 'string' && merge.startsWith('#version')) continue;
    const [left, right] = pairOf(merge, index);
    const row = [left, right, left + right].map((piece) => {
      const id = ids.get(piece);
      if (id !== undefined) return id;
      throw new DataError(`at "model.merges.${index}", the piece ${JSON.stringify(piece)} is not in its vocabulary`);
    });
    if (!specialIds.has(row[2])) table.append(row);
  }
  return table.toArray();
}

function wholeWords(pieces: Iterable<[string, number]>, specialIds: ReadonlySet<number>): BpeModel['whole'] {
  const words = new TextBuilder();
  const ids = new NumberBuilder(Int32Array);
  for (const [piece, id] of pieces) {
    const bytes = piece.split('').map((letter) => BYTE_OF.get(letter) ?? -1);
    if (specialIds.has(id) || bytes.includes(-1)) continue;
    words.addRow(bytes);
    ids.push(id);
  }
  return { words: words.toColumn(), ids: ids.toArray() };
}

/** The model, if the description is that of a byte-level BPE tokenizer with no marks on its pieces. */
export function bpeModelOf(described: Description): BpeModel | undefined {
  const { model } = described;
  const steps = flatSteps(described.pre_tokenizer);
  const isByteLevel = steps.length > 0 && steps.findIndex(({ type }) => type === 'ByteLevel') === steps.length - 1;
  // Metaspace needs the checks that the library's encoder makes.
  if (steps.some(({ type }) => type === 'Metaspace')) return undefined;
  if (!isByteLevel || !Array.isArray(model.merges) || Array.isArray(model.vocab)) return undefined;
  if (model.continuing_subword_prefix || model.end_of_word_suffix) return undefined;
  const ids: Ids = new Map(Object.entries(model.vocab));
  if (model.byte_fallback && !BYTE_LEVEL_ALPHABET.every((letter) => ids.has(letter))) return undefined;
  const unknown = (typeof model.unk_token === 'string' ? ids.get(model.unk_token) : undefined) ?? -1;
  const specialIds = specialIdsOf(described);
  return {
    steps,
    byteIds: Int32Array.from(BYTE_LEVEL_ALPHABET, (letter) => ids.get(letter) ?? unknown),
    fusedId: model.fuse_unk ? unknown : -1,
    merges: mergeTable(model.merges, ids, specialIds),
    whole: wholeWords(model.ignore_merges ? ids : [], specialIds),
  };
}
