import { groupBy, sum } from '../../algorithms/collections.js';
import { DataError } from '../../messages/errors.js';
import { formatCount } from '../../messages/units.js';
import { quoted } from './text-labels.js';

/** What only all the files of labelled texts together can show: whether their labels are a set of classes. */

/** Each class of a file, with its number of rows and the place of the first. */
export type ClassCensus = { readonly name: string; readonly place: string; rows: number }[];

export interface CountedFile {
  readonly location: string;
  readonly census: ClassCensus;
}

/** A trial with a handful of rows may well have a row for each of so many classes. */
const FEW_CLASSES = 4;

/** What two spellings of one class have in common. */
function plain(name: string): string {
  return name.normalize('NFKC').toLowerCase().replace(/\.$/, '');
}

/** `isDeclared` says that the user has listed the classes, which settles any doubt about them. */
export function checkClasses(files: readonly CountedFile[], isDeclared: boolean): void {
  const all = files.flatMap(({ location, census }) => census.map((entry) => ({ ...entry, location })));
  const classes = [...groupBy(all, ({ name }) => name).values()].map(([first]) => first);
  if (classes.length === 1) {
    const [{ location, name }] = classes;
    const way = 'A classifier needs two or more. Check "label-column"';
    throw new DataError(`${location}: the dataset has only one class, ${quoted(name)}. ${way}`);
  }
  if (isDeclared) return;
  const rows = sum(all, (entry) => entry.rows);
  if (classes.length > Math.max(FEW_CLASSES, rows / 2)) {
    const cause = `${formatCount(rows)} texts have ${formatCount(classes.length)} different labels, such as ${quoted(classes[0].name)}`;
    const way = 'Check "label-column". If these are classes, list them all in "labels"';
    throw new DataError(`${classes[0].location}: ${cause}, so most classes have a single text. ${way}`);
  }
  for (const [one, other] of groupBy(classes, ({ name }) => plain(name)).values()) {
    if (!other) continue;
    const earlier = one.location === other.location ? one.place : `${one.location}, ${one.place},`;
    const cause = `the label is ${quoted(other.name)}, where ${earlier} has ${quoted(one.name)}`;
    const way = 'Spell them alike, or list the classes in "labels", after which letter case makes no difference';
    throw new DataError(`${other.location}: ${other.place}: ${cause}. ${way}`);
  }
}
