export const ARTICLE_NAMESPACE = 0;
export const FILE_NAMESPACE = 6;
export const CATEGORY_NAMESPACE = 14;

/** The canonical and the French names, which hold whatever a dump declares. Each has a talk namespace, one higher. */
const STANDARD_NAMES: readonly (readonly [number, ...string[]])[] = [
  [-2, 'Media', 'Média'],
  [-1, 'Special', 'Spécial'],
  [2, 'User', 'Utilisateur', 'Utilisatrice'],
  [4, 'Project', 'Wikipedia', 'Wikipédia', 'WP'],
  [FILE_NAMESPACE, 'File', 'Image', 'Fichier'],
  [8, 'MediaWiki'],
  [10, 'Template', 'Modèle'],
  [12, 'Help', 'Aide'],
  [CATEGORY_NAMESPACE, 'Category', 'Catégorie'],
  [100, 'Portal', 'Portail'],
  [102, 'Projet'],
  [104, 'Référence'],
  [828, 'Module'],
];
const ARTICLE_TALK = 1;

function fold(name: string): string {
  return name.replaceAll('_', ' ').trim().toLowerCase();
}

export class Namespaces {
  readonly #numbers = new Map<string, number>();

  constructor(declared: readonly (readonly [string, number])[]) {
    for (const name of ['Talk', 'Discussion', 'Discuter']) this.#declare(name, ARTICLE_TALK);
    for (const [number, ...names] of STANDARD_NAMES) {
      for (const name of names) {
        this.#declare(name, number);
        if (number > 0) for (const talk of [`${name} talk`, `Discussion ${name}`]) this.#declare(talk, number + 1);
      }
    }
    for (const [name, number] of declared) this.#declare(name, number);
  }

  #declare(name: string, number: number): void {
    if (name !== '') this.#numbers.set(fold(name), number);
  }

  numberOf(prefix: string): number | undefined {
    return this.#numbers.get(fold(prefix));
  }

  /** The namespace of a page in a dump too old to state it. */
  ofTitle(title: string): number {
    return this.numberOf(title.slice(0, Math.max(0, title.indexOf(':')))) ?? ARTICLE_NAMESPACE;
  }
}
