/**
 * A user's stage must get the copy of affinage that its thread runs, which may lie within `dist/bundle`. No URL leads
 * there, so the stage finds it under a global symbol.
 */

export const INDEX: string = new URL('../../../api/index.js', import.meta.url).href;
const SYMBOL = 'affinage';

/** To be called before a stage's code is imported. */
export async function lendAffinage(): Promise<void> {
  Object.assign(globalThis, { [Symbol.for(SYMBOL)]: await import(INDEX) });
}

/** The text of the module that a stage imports as `affinage`. */
export async function runningAffinage(): Promise<string> {
  const names = Object.keys(await import(INDEX)).sort();
  return `export const { ${names.join(', ')} } = globalThis[Symbol.for('${SYMBOL}')];`;
}
