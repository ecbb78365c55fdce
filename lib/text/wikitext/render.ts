import { decodeHTMLStrict } from 'entities/decode';
import { CATEGORY_NAMESPACE, FILE_NAMESPACE, type Namespaces } from '../../formats/mediawiki-namespaces.js';
import { BEHAVIOUR_SWITCH, BOLD_LINE, hasWords, paragraphLines } from './blocks.js';
import { withoutEmphasis } from './emphasis.js';
import { plainFormula, superscript } from './formulas.js';
import { prefixOf, replaceLinks } from './links.js';
import { COMMON_ELEMENTS, type ElementRules, replaceTags, shield } from './tags.js';
import { Arguments, MARK, setTemplatesAside } from './template-calls.js';
import { applyRule, type TemplateRule, templateName } from './template-table.js';

/** A page's paragraphs as a reader sees them, one a line, with the templates that carry prose written out. */

export interface RenderSettings {
  readonly namespaces: Namespaces;
  readonly findRule: (name: string) => TemplateRule | undefined;
  readonly count: (group: string, name: string) => void;
}

const INTERWIKI = /^(?:[a-z]{2,3}(?:-[a-z]+){0,2}|simple)$/;
const SISTER_PROJECT = /^(?:w|wikt|wiktionary|s|q|commons):/i;
const LONGEST_COUNTED_NAME = 60;
/** A space that does not make a line preformatted by coming first. */
const SPACE = '&#32;';
const MARK_AND_STOP = new RegExp(`${MARK.source}(\\.(?!\\.))?`, 'g');

/** A formula that needs TeX becomes a template of this name, so that it is counted if it leaves a hole in prose. */
function formula(tex: string): string {
  const plain = plainFormula(tex);
  return plain === undefined ? '{{<math>}}' : shield(plain);
}

const ELEMENTS: ElementRules = new Map(COMMON_ELEMENTS)
  .set('math', formula)
  .set('sup', (content) => superscript(replaceTags(content, ELEMENTS, SPACE)));

/** Most lines have nothing to tidy, and one search is quicker than the replacements. */
const UNTIDY = /[\t\r\n]|[ (,;][ ,;.)](?<! ;|[,;] )/;

/** Closes up the spaces and punctuation around what was removed. */
function tidy(line: string): string {
  if (!UNTIDY.test(line)) return line.trim();
  return line
    .replace(/[\t ]{2,}|[\t\r\n]/g, ' ')
    .replace(/\([ ,;]{1,8}/g, '(')
    .replace(/[ ,;]{1,3}\)/g, ')')
    .replace(/ (?:\(\)|(?=,|\.(?![.\w])))/g, '')
    .replace(/,(?=[,.])/g, '')
    .trim();
}

/** A sentence that goes on after a single line break is one line to the reader. */
function runsOn(previous: string, line: string): boolean {
  return previous !== '' && (/^\p{Ll}/u.test(line) || /[\p{Ll},]/u.test(previous.slice(-1)));
}

class Page {
  readonly #calls: string[];
  readonly #marked: string;
  #isInProse = false;

  constructor(
    wikitext: string,
    private readonly settings: RenderSettings,
  ) {
    const { marked, calls } = setTemplatesAside(replaceTags(wikitext, ELEMENTS, SPACE));
    this.#marked = marked;
    this.#calls = calls;
  }

  text(): string {
    let text = '';
    let previous = '';
    for (const source of paragraphLines(replaceLinks(this.#marked, this.#labelOf).replace(BEHAVIOUR_SWITCH, ''))) {
      this.#isInProse = source.includes('\uFDD0') && hasWords(decodeHTMLStrict(source.replace(MARK, '')));
      const line = source === '' || BOLD_LINE.test(source) ? '' : tidy(decodeHTMLStrict(this.#toProse(source)));
      const isKept = hasWords(line);
      if (isKept) text += (text && (runsOn(previous, line) ? ' ' : '\n')) + line;
      previous = isKept ? line : '';
    }
    return text;
  }

  readonly #labelOf = (target: string, label: string | undefined): string => {
    const prefix = prefixOf(target);
    if (prefix) {
      const namespace = this.settings.namespaces.numberOf(prefix);
      if (namespace === FILE_NAMESPACE) return SPACE;
      if (namespace === CATEGORY_NAMESPACE) return '';
      if (label === undefined && (namespace !== undefined || INTERWIKI.test(prefix))) return '';
    }
    const seen = label ?? (prefix === undefined ? target : target.replace(/^ ?:/, '').replace(SISTER_PROJECT, ''));
    return /[=|]|''/.test(seen) ? withoutEmphasis(seen).replace(/[=|]/g, shield) : seen;
  };

  #toProse(line: string): string {
    return withoutEmphasis(line).replace(MARK_AND_STOP, (_, index, stop = '') => {
      const prose = this.#expand(this.#calls[Number(index)]);
      // An abbreviation's full stop also ends the sentence.
      return prose.endsWith('.') ? prose : prose + stop;
    });
  }

  #expand(call: string): string {
    const { findRule, count } = this.settings;
    // A name ends at the first pipe; that of a parser function such as `formatnum:` ends with its colon.
    const head = /^(?:\s*(?:subst|modèle|template)\s*:)?([^|:]*:?)\|?/i.exec(call) as RegExpExecArray;
    const name = templateName(head[1].replace(MARK, ''));
    const rule = findRule(name);
    if (this.#isInProse) count('templates in prose', rule === undefined ? 'unknown' : rule ? 'rendered' : 'silent');
    if (rule === undefined) {
      const group = this.#isInProse ? 'unknown templates' : 'unknown templates outside prose';
      count(group, name.slice(0, LONGEST_COUNTED_NAME).toLowerCase());
    }
    if (!rule) return '';
    const parts = replaceLinks(call.slice(head[0].length), this.#labelOf).split('|');
    return applyRule(rule, new Arguments(parts, (part) => this.#toProse(part.replace(/\n[*#:;]*/g, ' '))));
  }
}

export function renderTemplates(wikitext: string, settings: RenderSettings): string {
  return new Page(wikitext, settings).text();
}
