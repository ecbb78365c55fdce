import { distance } from 'fastest-levenshtein';
import { suggest } from '../../messages/suggest.js';
import type { DatasetFile } from './dataset-file.js';

/** Turns the labels of pairs into class names, and refuses those that would make a wrong or a stray class. */

export const NLI_CLASSES = ['entailment', 'neutral', 'contradiction'];
export const NUMBER = /^-?\d+(?:\.0+)?$/;
/** How SNLI marks a pair on which its annotators disagreed. */
export const NO_AGREEMENT = /^-(?:1(?:\.0+)?)?$/;
/** The other class of RTE and QNLI, which have two. */
const NOT_ENTAILMENT = /^no[nt][-_ ]entailment$/;
const MOST_CLASSES = 100;
/** Names shorter than this may differ by one letter and both be meant. */
const LEAST_LETTERS_FOR_A_SLIP = 6;

function plain(label: string): string {
  // XNLI's training files write "contradictory" where its other files write "contradiction".
  return label.toLowerCase().replace('contradictory', 'contradiction');
}

function isSlip(one: string, other: string): boolean {
  const isWord = one.length >= LEAST_LETTERS_FOR_A_SLIP && !/\d/.test(one);
  return isWord && (distance(one, other) === 1 || [...one].sort().join() === [...other].sort().join());
}

export class PairLabels {
  /** Each class so far, with the place where it first came. */
  readonly #seen = new Map<string, string>();
  readonly #classes: readonly string[];

  /** Without `declared` classes, a file has either the usual three, or only names of its own. */
  constructor(
    private readonly file: DatasetFile,
    private readonly declared?: readonly string[],
  ) {
    this.#classes = (declared ?? NLI_CLASSES).map(plain);
  }

  /** `name` is what another column calls the label. */
  classOf(label: string, name: string, place: string): string {
    const found = NUMBER.test(label) ? this.#numbered(label, place) : plain(label);
    if (name !== '' && NUMBER.test(label) !== NUMBER.test(name)) {
      const [number, word] = NUMBER.test(label) ? [label, name] : [name, label];
      const meant = this.#numbered(number, place);
      if (meant !== plain(word)) {
        const cause = `the label ${number} stands for "${meant}", but the row names it "${word}"`;
        this.file.fail(place, `${cause}. List the classes in "labels", in the order of their numbers`);
      }
    }
    if (!this.#seen.has(found)) this.#add(found, place);
    return found;
  }

  #numbered(label: string, place: string): string {
    if (this.#classes.includes(label)) return label;
    const range = `the numbers 0 to ${this.#classes.length - 1} stand for ${this.#classes.join(', ')}`;
    const way = 'Number the classes from 0, and list them in "labels"';
    return this.#classes[Number(label)] ?? this.file.fail(place, `the label is ${label}, but ${range}. ${way}`);
  }

  #add(name: string, place: string): void {
    const twin = this.declared ? undefined : [...this.#seen.keys()].find((other) => isSlip(name, other));
    this.#seen.set(name, place);
    const names = [...this.#seen.keys()];
    const own = names.filter((one) => !this.#classes.includes(one));
    const usual = names.filter((one) => this.#classes.includes(one));
    const isTwoWay = own.every((one) => NOT_ENTAILMENT.test(one)) && usual.every((one) => one === NLI_CLASSES[0]);
    const stray = own.find(
      (one) => this.declared || (usual.length > 0 && !isTwoWay) || NLI_CLASSES.some((other) => isSlip(one, other)),
    );
    const way = 'If it is a class, list all the classes in "labels"';
    if (stray !== undefined) {
      const cause = `the label is "${stray.slice(0, 60)}". ${suggest(stray, this.#classes)}`;
      this.file.fail(this.#seen.get(stray) ?? place, `${cause} ${way}`);
    }
    if (twin) this.file.fail(place, `the label is "${name}", where ${this.#seen.get(twin)} has "${twin}". ${way}`);
    if (own.length > MOST_CLASSES) {
      this.file.fail(place, `there are over ${MOST_CLASSES} different labels. Add a header that names the columns`);
    }
  }
}
