import { decodeXML } from 'entities';
import { MOST_RECORD_BYTES, RECORD_LIMIT, type RecordName, type SourceDocument, type Tally } from './documents.js';
import { damageAt, type Line } from './text-lines.js';

/** WikiExtractor's output: each article lies between a `<doc>` line and a `</doc>` line, and begins with its title. */

const OPENING = /^<doc [^>]*\bid=".*>\s*$/;

interface Article {
  readonly opening: Line;
  readonly lines: string[];
  bytes: number;
}

function nameOf(opening: Line): RecordName {
  const tag = opening.bytes.toString();
  return { id: / id="([^"]*)"/.exec(tag)?.[1], url: / url="([^"]*)"/.exec(tag)?.[1] };
}

function documentOf({ opening, lines }: Article): SourceDocument | undefined {
  const tag = opening.bytes.toString();
  const text = decodeXML(lines.join('\n').trim());
  // A title may hold quotation marks, and comes last.
  const title = decodeXML(/ title="(.*)"/.exec(tag)?.[1] ?? '');
  if (text === '' || text === title) return undefined;
  return { ...nameOf(opening), text };
}

export class DocTags {
  #article?: Article;

  constructor(private readonly tally: Tally) {}

  /** Gives the document that this line ends, if it ends one. */
  add(line: Line): SourceDocument | undefined {
    const text = line.bytes.toString();
    const article = this.#article;
    if (OPENING.test(text)) {
      this.end();
      this.#article = { opening: line, lines: [], bytes: 0 };
    } else if (!article) {
      if (text.trim() !== '') this.tally.skip(damageAt(line, 'this text lies outside any <doc>'));
    } else if (text.trim() === '</doc>') {
      this.#article = undefined;
      const document = documentOf(article);
      if (document) return document;
      this.tally.drop('no-text', nameOf(article.opening));
    } else {
      article.lines.push(text);
      article.bytes += line.bytes.length + 1;
      if (article.bytes > MOST_RECORD_BYTES) throw damageAt(article.opening, `this <doc> passes ${RECORD_LIMIT}`);
    }
    return undefined;
  }

  end(): void {
    if (this.#article) this.tally.skip(damageAt(this.#article.opening, 'this <doc> is cut short: it has no </doc>'));
  }
}
