import type { Labels, Sentence } from '../formats/datasets/sentence.js';
import { OUTSIDE } from './spans.js';

/**
 * What counting alone achieves, to set beside a model's score. A word gets its most frequent training label, and a
 * text or a pair the most frequent class. An unknown word is a PROPN if capitalised, else a NOUN, and is outside
 * any entity. Every word depends on the next one.
 */

/** Counts labels by key. Ties go to the label seen first. */
class Majorities {
  readonly #counts = new Map<string, Map<string, number>>();

  add(keys: readonly string[], labels: readonly string[] = []): void {
    labels.forEach((label, index) => {
      const counts = this.#counts.get(keys[index]) ?? new Map<string, number>();
      this.#counts.set(keys[index], counts.set(label, (counts.get(label) ?? 0) + 1));
    });
  }

  of(key: string): string | undefined {
    const counts = this.#counts.get(key);
    return counts && [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
  }
}

const ANY_TEXT = '';

export class Baseline {
  readonly #upos = new Majorities();
  readonly #relations = new Majorities();
  readonly #entities = new Majorities();
  readonly #classes = new Majorities();

  learn({ words, upos, relations, entities, label }: Sentence): void {
    this.#upos.add(words, upos);
    this.#relations.add(words, relations);
    this.#entities.add(words, entities);
    if (label !== undefined) this.#classes.add([ANY_TEXT], [label]);
  }

  /** Guesses each kind of label that the sentence has. */
  predict({ words, upos, entities }: Sentence): Labels {
    if (entities) return { entities: words.map((word) => this.#entities.of(word) ?? OUTSIDE) };
    if (!upos) return { label: this.#classes.of(ANY_TEXT) };
    return {
      upos: words.map((word) => this.#upos.of(word) ?? (/^\p{Lu}/u.test(word) ? 'PROPN' : 'NOUN')),
      heads: words.map((_, index) => (index + 2) % (words.length + 1)),
      relations: words.map((word) => this.#relations.of(word) ?? 'dep'),
    };
  }
}
