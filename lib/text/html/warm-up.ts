/**
 * V8 compiles the parser anew each time that a page takes a branch which none took before. Reading two small pages with
 * every kind of markup first spares most of that, which is about half a second in each worker.
 */

/** V8 notes the branches of a function only once it has been called several times. */
const READINGS = 16;

const TEASER = '<div><h3><a href="/">A linked title</a></h3><p>A summary.</p></div>';

const SENTENCE =
  '<p>A sentence that is long enough to count as a paragraph of the main text, with <a href=b>a link</a>.';
const LINKS = '<li><a href=a>a</a>'.repeat(3);
const PARTS = `<ul>${LINKS}<ul>${LINKS}<ul><li>a</ul></ul></ul><table><tr><td><a href=a>a</a><td>b<tr>
<td><pre>1\n2</pre><td class=source><pre>a</pre></table><div><p><a href=a>a</a><p><a href=a>b</a></div>`;
const LONG = '<'.repeat(300);
const POST = `<div class="post odd"><div class=text>${SENTENCE}<div class="widget">${SENTENCE}</div></div></div>`;

const PAGE = `<!DOCTYPE html><?xml version?><html><head><title>The title of the page</title>
<meta itemprop=datePublished content=2020-01-01><meta name=date content='1 May 2020'><meta name='date' content=2020-01-01 /><meta property="og:title" content="Title"><meta property="og:type" content="a">
<!-- a - comment --><![endif]--><![CDATA[data]]><script type="application/ld+json">{}</script><script/></head>
<BODY><div class="sidebar"><svg><path/></svg><svg/><svg><svg></svg><div></div ></ stray></>
<i class=""></i><i class="a1 shared"></i><i class="a2 shared"></i><i class="a2 shared"></i>
<nav class="topAd hidden has-nav post-body content is-hidden" id = a role=menu hidden style="display:none" aria-hidden="true">
<ul><li><a href="#a">a<a href=b>b</a><li>c</ul></nav>
<h1><a href="#a">¶</a><a href="#a">&lt;</a><button>The title</button> of the page&nbsp;&shy;&amp;&#65;&hellip;&thetasym;& \u00a0< é</h2>
<time itemprop=datePublished itemtype=Thing datetime="2020-01-01">then</time>
<ol start=2><li><ul><li>a<ul><li>b</ul></ul>a<sup>2</sup>
字
字
，
é</ol><script><!--<script></script>--></script><pre>a\t\r<b class=ln>b</b>\n<br></pre>
<table><tbody><tr><td rowspan=2 colspan=2><b>a</div></b><td><span><p>b</span><tr><th>c</table><td>d</p></br></div>
<div class="widget comments">${TEASER.repeat(3)}</div>
<p><b>a</b><br><br>b<span hidden>c</span><p>d<select><option>e<input>f`;

/** Its first post is the container, and the tokenizer's pieces end within a comment, an attribute and a text. */
const THREAD = `<html itemtype=QAPage><div class=sidebar><h1>A thread</h1>${POST.replace(SENTENCE, SENTENCE.repeat(9) + PARTS)}${POST}
${POST.replace('odd', 'nav')}<meta property=og:type content=product><i class=nav-text></i>&DoubleRightArrow;&#x1F9C0;
<div class="other is-hidden">a</div></div><style></style><!--${LONG}--><!a><style></style><i id="${LONG}">${'&amp;'.repeat(30)}`;

const retained: object[] = [];
let isRetaining = false;

/**
 * V8 discards the code that was compiled for a class if it collects the last instance, as it may between two
 * shards. So what the last reading of the warm-up passes through here is kept for good.
 */
export function retain<Value extends object>(value: Value): Value {
  if (isRetaining) retained.push(value);
  return value;
}

export function warmUp(read: (html: Uint8Array) => unknown): void {
  const pages = [PAGE, THREAD].map((page) => Buffer.from(page));
  for (let reading = 1; reading <= READINGS; reading++) {
    isRetaining = reading === READINGS;
    for (const page of pages) read(page);
  }
  isRetaining = false;
}
