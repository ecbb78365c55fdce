/** CCNet's text normalisation (facebookresearch/cc_net, text_normalizer.py). */

/** The punctuation that CCNet deletes for deduplication, with what it becomes for the language model. */
export const PUNCTUATION: ReadonlyMap<string, string> = new Map(
  Object.entries({
    '，、': ',',
    '。': '.',
    '．': '. ',
    '„”“«»」「《》１': '"',
    '´’': "'",
    '∶：': ':',
    '？': '?',
    '！': '!',
    '（': '(',
    '）': ')',
    '；': ';',
    '–━►': '-',
    '—': ' - ',
    '…': '...',
    '～': '~',
    '％': '%',
    '\u3008': '<',
    '\u3009': '>',
    '【': '[',
    '】': ']',
  }).flatMap(([marks, replacement]) => [...marks].map((mark): [string, string] => [mark, replacement])),
);

// JavaScript's own `trim` leaves U+001C to U+001F and U+0085, and takes U+FEFF.
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these as spaces
const PYTHON_SPACE = /[\p{White_Space}\x1c-\x1f]/u;
const DIGIT = /\p{Nd}/gu;
const DELETED = new RegExp(`[\\p{Cc}${[...PUNCTUATION.keys()].join('')}]`, 'gu');

/** Python's `str.strip()`. */
export function strip(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && PYTHON_SPACE.test(text[start])) start++;
  while (end > start && PYTHON_SPACE.test(text[end - 1])) end--;
  return text.slice(start, end);
}

/** The form under which two lines count as copies. Accents and ASCII punctuation stay. */
export function dedupForm(text: string): string {
  return strip(text).toLowerCase().replace(DIGIT, '0').replace(DELETED, '');
}
