import { decodeHTML } from 'entities';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Attribute, attributeAt } from '../../../../lib/text/html/attributes.js';
import { EXTRACTION_REASONS, extract } from '../../../../lib/text/html/extract.js';
import { FAVORS } from '../../../../lib/text/html/favors.js';
import { holds, textOf as textOfBlock } from '../../../../lib/text/html/page.js';
import { parsePage } from '../../../../lib/text/html/parse.js';
import { PARAGRAPHS, paragraphs, read, site, textOf } from './pages.js';

const BODY = PARAGRAPHS.join('\n');
const DEEP = 100_000;

const name = fc.constantFrom(...'div p a b span ul ol li table tr td h1 h2 pre br nav article form x-y'.split(' '));
const attribute = fc.constantFrom('', ' href="/"', ' class="comment"', ' class=post-body', " id='ad'", ' title="a>b"');
const tag = fc.oneof(
  fc.tuple(name, attribute).map(([one, other]) => `<${one}${other}>`),
  name.map((one) => `</${one}>`),
  fc.constantFrom('<!-- <p>no -->', '<script>"<p>no"</SCRIPT >', '<svg><text>no</text></svg>'),
);
/** Tags in any order, among words that are numbered from the first. */
const soup = fc.array(fc.oneof(tag, tag, fc.constant('word')), { maxLength: 120, size: 'max' }).map((pieces) => {
  const words: string[] = [];
  const html = pieces.map((piece) => (piece === 'word' ? ` é${words.push(`é${words.length + 1}`)} ` : piece)).join('');
  return { html, words };
});

test('whatever the tags, the blocks have each word once and in order, and lie within their elements', () => {
  const isSound = ({ html, words }) => {
    const page = parsePage(Buffer.from(html));
    assert.equal(
      page.blocks.flatMap((block) => textOfBlock(page, block).trim().split(/\s+/)),
      words,
    );
    page.blocks.forEach((block, index) => {
      assert.is(page.elements[block.element.index], block.element);
      for (let element = block.element; element; element = element.parent) assert.ok(holds(element, index));
    });
  };
  fc.assert(fc.property(soup, isSound), { seed: 1, numRuns: 1000 });
});

test('the main text has only words of the page, in their order', () => {
  const isPart = ({ html, words }, favor) => {
    const found = textOf(html, favor).match(/é\d+|\bno\b(?!-)/g) ?? [];
    assert.equal(
      found,
      words.filter((word) => found.includes(word)),
    );
  };
  fc.assert(fc.property(soup, fc.constantFrom(...FAVORS), isPart), { seed: 2, numRuns: 500 });
});

test('any text gives a document or a reason, and the same whatever was read before', () => {
  const piece = fc.oneof(
    tag,
    fc.string({ unit: 'binary' }),
    fc.constantFrom('<', '&#', '&#0;', '&#x1b;', '="', '<svg>', '<title>'),
  );
  const page = fc.array(piece, { maxLength: 40, size: 'max' }).map((pieces) => pieces.join(''));
  const isStable = (html, other) => {
    const result = read(html);
    if (typeof result === 'string') assert.ok(result in EXTRACTION_REASONS);
    else assert.ok(result.text.trim() && !result.text.includes('\0'));
    read(other);
    assert.equal(read(html), result);
  };
  fc.assert(fc.property(page, page, isStable), { seed: 3, numRuns: 300 });
});

test('a page that is cut anywhere gives the text before the cut, and no markup', () => {
  const page = `<div>${PARAGRAPHS.map((text) => `<p class="a" title='b'>${text}</p ><br/><!-- c --><script>d</script>`).join('')}`;
  for (let length = page.indexOf('cheeses'); length <= page.length; length++) {
    const text = textOf(page.slice(0, length));
    assert.ok(BODY.startsWith(text.replace(/\s*<\/?$/, '')), `${length}: ${text}`);
  }
});

// Any of these would take minutes if its time were quadratic.
test('deep nesting, stray end tags and huge attributes leave the text whole', () => {
  const pages = [
    '<div>'.repeat(DEEP) + paragraphs() + '</span></li>'.repeat(DEEP),
    '<ul><li><b>'.repeat(DEEP / 4) + '</ul>'.repeat(DEEP / 4) + paragraphs(),
    '<table><tr><td>'.repeat(DEEP / 4) + '</div><li></li>'.repeat(DEEP / 4) + paragraphs(),
    '<svg>'.repeat(DEEP) + paragraphs(),
    `<div class="${'a '.repeat(2_500_000)}" ${'b=c '.repeat(DEEP)}>${paragraphs()}`,
    `<table><tr><td colspan="999999999" rowspan="999999999">${paragraphs()}`,
  ];
  for (const page of pages) assert.is(textOf(page), BODY, page.slice(0, 30));
  assert.is(textOf(site(paragraphs()) + '<script>'.repeat(DEEP)), BODY);
  const accents = `a${'\u0301\u0323'.repeat(5 * DEEP)}`;
  assert.ok(textOf(`<p>${accents}`) === accents);
});

test('a title or a frame that is never closed takes no text with it', () => {
  const icon = '<svg><title>An icon</title></svg>';
  for (const head of ['<title>Rinds', '<title>Rinds<title>'])
    assert.equal(read(site(paragraphs() + icon, head)), { text: BODY, title: 'Rinds', published: undefined }, head);
  for (const tag of ['<iframe src=a>', '<textarea>', '<title>', '<noframes>'])
    assert.is(textOf(tag.repeat(DEEP) + paragraphs()), BODY, tag);
  assert.is(read(site(paragraphs(), '<title>The <b> element</title>')).title, 'The <b> element');
});

test('references are decoded as by the library, and attributes are read, wherever a piece of the page ends', () => {
  const part = fc.constantFrom(
    ...'& &amp &amp; &notit; &# &#x &#233 &#x1F9C0; &nGt; &hellip; &rightarrow; ; a é 1'.split(' '),
  );
  const isSame = (parts, padding) => {
    const text = `z${parts.join('')}z`;
    const hidden = `<b title="${'<'.repeat(padding)}" STYLE="a:<<<;display:none" style="">no</b>`;
    const page = parsePage(Buffer.from(`<p>${hidden}${text}`));
    assert.is(textOfBlock(page, page.blocks[0]), decodeHTML(text).replace(/[\0- ]+/g, ' '));
  };
  fc.assert(fc.property(fc.array(part), fc.integer({ min: 200, max: 300 }), isSame), { seed: 5, numRuns: 300 });
  const names = Object.values(Attribute).filter((name) => typeof name === 'string');
  assert.equal(
    names.map((name) => Attribute[attributeAt(Buffer.from(name), 0, name.length)]),
    names,
  );
});

test('a binary file and a page of a million elements are refused', () => {
  const [noise] = fc.sample(fc.uint8Array({ minLength: 3000, maxLength: 3000 }), { seed: 4, numRuns: 1 });
  assert.is(extract(Buffer.from(Buffer.from(noise).toString())), 'binary');
  assert.is(textOf('<b>'.repeat(1_000_000)), 'too-many-elements');
});

test.run();
