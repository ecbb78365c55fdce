import { test } from 'uvu';
import * as assert from 'uvu/assert';
import type { Extracted } from '../../../../lib/text/html/extract.js';
import { FAVORS } from '../../../../lib/text/html/favors.js';
import { PARAGRAPHS, paragraphs, read, site, textOf } from './pages.js';

const BODY = PARAGRAPHS.join('\n');
const lines = (name: string, count: number) =>
  Array.from({ length: count }, (_, at) => `${name} ${at}. ${PARAGRAPHS[at % 3]}`);

/** Checks what each piece of markup gives when it follows the paragraphs of an article. */
function check(cases: [html: string, text: string][]) {
  for (const [html, text] of cases) assert.is(textOf(site(paragraphs() + html)), `${BODY}\n${text}`);
}

test('a section that has nearly all of the text does not displace the rest', () => {
  const [opening, long, end] = [lines('Opening', 6), lines('Long', 90), lines('End', 1)];
  const section = (name: string, texts: string[]) => `<section><h2>${name}</h2>${paragraphs(texts)}</section>`;
  const box = `<div>${paragraphs(long)}</div>`;
  const cases: [string, string[]][] = [
    [section('A', end) + section('B', long), ['A', ...end, 'B', ...long]],
    [paragraphs(opening) + section('B', long) + section('C', end), [...opening, 'B', ...long, 'C', ...end]],
    [paragraphs(opening) + box, [...opening, ...long]],
    [`<h1>Cellars</h1><div><h2>A</h2>${paragraphs(opening)}</div>${box}`, ['A', ...opening, ...long]],
  ];
  for (const favor of FAVORS)
    for (const [html, texts] of cases) assert.is(textOf(site(html), favor).replace('Cellars\n', ''), texts.join('\n'));
});

test('a long post does not displace the others, wherever it stands', () => {
  const forms = [
    (html: string, at: number) =>
      `<div class="post n${at}"><a href="/u">Ann</a><div class="content">${html}</div></div>`,
    (html: string) => `<div class="comment"><div class="author">Ann</div><div>${html}</div></div>`,
    (html: string) => `<article>${html}</article>`,
  ];
  for (const form of forms)
    for (const place of [0, 1, 2]) {
      const posts = [['Why does my rind crack?'], ['That worked, thank you.']].toSpliced(place, 0, lines('Answer', 30));
      const thread = posts.map((post, at) => form(paragraphs(post), at)).join('');
      assert.is(textOf(site(`<h1>Rinds</h1>${thread}`)), posts.flat().join('\n'));
    }
});

test('the next article and the next row of a grid are not posts', () => {
  const [long, other] = [lines('Long', 30), paragraphs(lines('Other', 1))];
  const articles = `<article><h1>Rinds</h1>${paragraphs(long)}</article><article><h2>Next</h2>${other}</article>`;
  assert.is(textOf(site(articles)), long.join('\n'));
  assert.is(textOf(site(`<div class="row">${paragraphs(long)}</div><div class="row">${other}</div>`)), long.join('\n'));
});

test('raised and lowered digits do not join the number before them', () => {
  check([
    [
      '<p>10<sup>6</sup>, $19<sup>99</sup>, 1990<sup><a href="#n">3</a></sup>, 2<sup>&ndash;<b>3</b></sup>',
      '10⁶, $19⁹⁹, 1990³, 2⁻³',
    ],
    ['<p>101<sub>2</sub>, 10<sup>0.5</sup>, H<sub>2</sub>O, 1<sup>st</sup>', '101₂, 10^(0.5), H2O, 1st'],
  ]);
});

test('columns stay aligned past empty and spanning cells', () => {
  check([
    ['<table><tr><th><th>Free<th>Pro<tr><td>Price<td>0<td>9</table>', '| Free | Pro\nPrice | 0 | 9'],
    [
      '<table><tr><td rowspan=2>a<td>b<td>c<tr><td>d<td>e<tr><td colspan=2>f<td>g</table>',
      'a | b | c\n| d | e\nf | | g',
    ],
    ['<table><tr><td>a<td rowspan=0>b<td>c<tr><td>d<td>e<tbody><tr><td>f<td>g</table>', 'a | b | c\nd | | e\nf | g'],
    ['<table><tr><td><img><td>a<td>b<tr><td><img><td>c<td>d</table>', 'a | b\nc | d'],
    [`<table><tr><td>a<td>b<tr>${'<td>'.repeat(999)}c</table>`, `a | b\n${'| '.repeat(50)}c`],
    ['<table><tr><td colspan=999999>a<td>b</table>', `a${' |'.repeat(50)} b`],
  ]);
});

test('lists have the numbers that a browser shows', () => {
  check([
    ['<ol><li>Salt the wheel<li><a href="/t">Turn it</a><li>Wait</ol>', '1. Salt the wheel\n2. Turn it\n3. Wait'],
    ['<ol reversed><li>a<li>b<li>c</ol>', '3. a\n2. b\n1. c'],
    ['<ol reversed start=9><li>a<li value=4>b<li>c</ol>', '9. a\n4. b\n3. c'],
    ['<ol><li>a<li value=10>b<li>c</ol>', '1. a\n10. b\n11. c'],
  ]);
});

test("a manual keeps its tables of links and its signatures, and loses its signs and its code's line numbers", () => {
  const row = '<tr><td><a href="/a">cheese turn</a><td><a href="/b">daily profile</a>';
  check([
    [`<div><table><tr><th>Do<th>As${row}${row}</table></div>`, `Do | As${'\ncheese turn | daily profile'.repeat(2)}`],
    ['<h2><a href="#e">§</a>Examples<button>Copy</button></h2><p>See <a href="/l">§</a> 4.', 'Examples\nSee § 4.'],
    ['<table><tr><td><pre>9\n10</pre><td><pre>a\n  b</pre></table>', 'a\n  b'],
    ['<pre><span class="linenos">1</span>a\n<span class="linenos">2</span>  b</pre>', 'a\n  b'],
  ]);
  const page = site(`<h1>turn</h1><pre><code>turn(<a href="/w">Wheel</a>)</code></pre><div>${paragraphs()}</div>`);
  assert.is(textOf(page), `turn(Wheel)\n${BODY}`);
});

test('a line break in the source is no space within Chinese or Japanese', () => {
  check([['<p>文章で、\r\n  改行を\n<b>含む</b> 文\nLatin\n文。한국\n말', '文章で、改行を含む 文 Latin 文。한국 말']]);
});

test('a script that writes a script ends at its own end tag', () => {
  const scripts = ['<!-- write("<script>x</script>"); leak(); //-->', '<!-- a', '<!--> "<script>"', '<!--<script>-->'];
  check(scripts.map((code) => [`<script>${code}</script><p>After.`, 'After.']));
});

test("the title is not the site's name, and the date is not that of an event in a table", () => {
  const about = (title: string, top: string) => read(site(top + paragraphs(), `<title>${title}</title>`)) as Extracted;
  const name = 'The Whole Book of the Dairy';
  assert.is(about(`Rinds - ${name}`, `<h1 class="menu-title">${name}</h1><h2>Rinds</h2>`).title, 'Rinds');
  assert.is(about(`Rinds - ${name}`, `<h1><a href="/">${name}</a></h1><h1>Croûtes</h1>`).title, 'Rinds');
  assert.is(about(name, `<a href="/">${name}</a><h1>Rinds</h1>`).title, 'Rinds');
  for (const news of [
    '<table><tr><th>Jun 15, 2023<td>We moved.</table>',
    `${paragraphs(lines('A', 5))}<h2>News</h2><p>Jun 15, 2023`,
  ])
    assert.is(about(name, `<h1>Rinds</h1>${news}`).published, undefined);
});

test('lists may share an item, but a list that is a copy is given once', () => {
  const PLACE = 'Place: the market square of Salers, by the church';
  const list = (day: string) => `<ul><li>${day} at seven in the evening, until late</li><li>${PLACE}</li></ul>`;
  const text = (day: string) => `- ${day} at seven in the evening, until late\n- ${PLACE}`;
  check([
    [list('Monday') + list('Friday'), `${text('Monday')}\n${text('Friday')}`],
    [list('Monday') + list('Monday'), text('Monday')],
  ]);
});

test.run();
