import { CATEGORY_NAMESPACE, FILE_NAMESPACE, type Namespaces } from '../../formats/mediawiki/namespaces.js';
import { withoutEmphasis } from './emphasis.js';
import { BOX } from './holes.js';
import { type LinkRule, prefixOf } from './links.js';
import { SPACE, shield } from './tags.js';

/**
 * What a reader sees of a link. A dump lists one name for each namespace, and its wiki accepts aliases too. So a picture
 * is also known by its file's extension or its list of options, and a category by standing outside any sentence.
 */

export const MEDIA_FILE =
  /\.(?:jpe?g|png|gif|svg|tiff?|webp|xcf|bmp|pdf|djvu|og[gav]|opus|webm|mpe?g|mp[34]|wav|flac|midi?|stl)\s*$/i;
/** A picture with a size and no frame stands in the line, like a word. */
const ICON = /^\s*x?\d\d?\s?px\s*(?:\|\s*(?:link|alt)=[^|]*)*$/;
const LANGUAGE_CODE = /^(?:[a-z]{2,3}(?:-[a-z]+){0,2}|simple)$/;
const SISTER_PROJECT = /^(?:w|wikt|wiktionary|s|q|b|n|v|c|d|m|commons|doi):/i;
const PREFIXED_LINK = /\[\[([^:|[\]\n]{1,40}):([^[\]\n]{0,300})\]\]/g;
const ONLY_TEMPLATES = /^(?:\s|&#32;|\uFDD0\d+\uFDD1)*$/;
const AFTER_SENTENCE = /(?:^|\n|\p{Sentence_Terminal}[)）»«”“」』"']{0,3})[ \t]*(?:\uFDD0\d+\uFDD1[ \t]*)*$/u;
const LOOK_AROUND = 40;

/** The prefixes of the links that stand side by side, or that end a line and follow no word of a sentence. */
function prefixesOutsideProse(page: string): Set<string> {
  const prefixes = new Set<string>();
  let run: RegExpExecArray[] = [];
  for (const link of page.matchAll(PREFIXED_LINK)) {
    const end = link.index + link[0].length;
    const [rest] = page.slice(end, end + LOOK_AROUND).split('\n', 1);
    run.push(link);
    if (/^\s*\[\[[^:|[\]]+:/.test(rest)) continue;
    const before = page.slice(Math.max(0, run[0].index - LOOK_AROUND), run[0].index);
    const isRepeated = run.length > 1 && run[0][1] === link[1];
    if (isRepeated || (ONLY_TEMPLATES.test(rest) && AFTER_SENTENCE.test(before))) {
      // A title such as "Alien: Covenant" has a space after its colon, and says nothing of the page's other links.
      for (const [, prefix, name] of run) prefixes.add(name[0] === ' ' ? `${prefix}:${name.split('|', 1)[0]}` : prefix);
    }
    run = [];
  }
  return prefixes;
}

/** The rule for the links of one page, whose templates are set aside. */
export function linkLabels(page: string, namespaces: Namespaces): LinkRule {
  let outsideProse: Set<string> | undefined;

  function namespaceOf(target: string, prefix: string, label = ''): number | undefined {
    const declared = namespaces.numberOf(prefix);
    if (declared !== undefined || SISTER_PROJECT.test(target)) return declared;
    if (MEDIA_FILE.test(target) || label.includes('|')) return FILE_NAMESPACE;
    outsideProse ??= prefixesOutsideProse(page);
    return outsideProse.has(target.split(':', 1)[0]) || outsideProse.has(target) ? CATEGORY_NAMESPACE : undefined;
  }

  return (target, label) => {
    const prefix = prefixOf(target);
    if (prefix) {
      if (label === undefined && LANGUAGE_CODE.test(prefix) && !SISTER_PROJECT.test(target)) return '';
      const namespace = namespaceOf(target, prefix, label);
      if (namespace === FILE_NAMESPACE) return ICON.test(label ?? '') ? BOX : SPACE;
      if (namespace === CATEGORY_NAMESPACE) return '';
    }
    const seen = label ?? (prefix === undefined ? target : target.replace(/^ ?:/, '').replace(SISTER_PROJECT, ''));
    return /[=|]|''/.test(seen) ? withoutEmphasis(seen).replace(/[=|]/g, shield) : seen;
  };
}
