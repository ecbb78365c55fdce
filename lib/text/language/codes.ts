import { memoised } from '../../algorithms/collections.js';

/** Tools spell one language in many ways: fr, fra, fra_Latn, fr-FR or French. */

const CODE = /^[a-z]{2,3}$/;
/** Detectors with short codes give these the code of the whole language, where Unicode's data does not. */
const WIDER: Readonly<Record<string, string>> = { nb: 'no', pbt: 'ps' };
/** Unicode's names for scripts, and GlotLID's. */
const SCRIPT_NAMES: Readonly<Record<string, string>> = { hans: 'hani', hant: 'hani', kore: 'hang' };

const usualCodes = new Map<string, string>();

function partsOf(label: string): string[] {
  return label.toLowerCase().split(/[-_]/);
}

/** The language's usual code, by the Unicode data that comes with Node. Any other text is given back as it is. */
export function usualCode(label: string): string {
  const [code] = partsOf(label);
  return CODE.test(code)
    ? memoised(usualCodes, code, () => new Intl.Locale(code).language ?? code)
    : label.toLowerCase();
}

function widestCode(label: string): string {
  const code = usualCode(label);
  return CODE.test(code) ? (WIDER[code] ?? code) : code;
}

/** Those of the labels that stand for the same language as a code or an English name. */
export function labelsFor(language: string, labels: readonly string[]): string[] {
  const wanted = widestCode(language);
  const same = labels.filter((label) => widestCode(label) === wanted);
  if (same.length > 0) return same;
  const names = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
  const nameOf = (code: string): string | undefined => (CODE.test(code) ? names.of(code)?.toLowerCase() : undefined);
  return labels.filter((label) => nameOf(widestCode(label)) === language.toLowerCase());
}

function scriptIn(label: string): string | undefined {
  const [, script] = partsOf(label);
  return script?.length === 4 ? (SCRIPT_NAMES[script] ?? script) : undefined;
}

function usualScript(label: string): string | undefined {
  const [code] = partsOf(label);
  return CODE.test(code) ? scriptIn(new Intl.Locale(code).maximize().baseName) : undefined;
}

/**
 * The one label that a user means, however the two spell the language. A name with no script stands for the script in
 * which that language is usually written.
 */
export function labelFor(language: string, labels: readonly string[]): string | undefined {
  const exact = labels.find((label) => label.toLowerCase() === language.toLowerCase());
  if (exact !== undefined) return exact;
  const same = labelsFor(language, labels).filter((label) => CODE.test(partsOf(label)[0]));
  const script = scriptIn(language);
  const scriptOf = (label: string): string | undefined => scriptIn(label) ?? usualScript(label) ?? script;
  // Each test narrows the choice only if something passes it.
  const preferences = [
    (label: string) => scriptIn(label) !== undefined && partsOf(label)[0] === partsOf(language)[0],
    (label: string) => scriptOf(label) === (script ?? usualScript(language) ?? usualScript(label)),
    // Unicode takes Montenegrin for the Serbian of one country, and lid.176's "als" for Albanian.
    (label: string) => new Intl.Locale(partsOf(label)[0]).region === undefined,
    (label: string) => label.toLowerCase() === widestCode(language),
  ];
  const found = preferences.reduce(
    (left, isPreferred) => (left.some(isPreferred) ? left.filter(isPreferred) : left),
    same.filter((label) => script === undefined || scriptOf(label) === script),
  );
  return found.length === 1 ? found[0] : undefined;
}
