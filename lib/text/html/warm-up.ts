/**
 * V8 compiles the parser anew each time that a page takes a branch which none took before. Reading a small page with
 * every kind of markup first spares most of that, which is about half a second in each worker.
 */

/** V8 notes the branches of a function only once it has been called several times. */
const READINGS = 30;

const TEASER = '<div><h3><a href="/">A linked title</a></h3><p>A summary.</p></div>';

const PAGE = `<!DOCTYPE html><?xml version?><html><head><title>The title of the page</title>
<meta name='date' content=2020-01-01 /><meta property="og:title" content="Title"><meta property="og:type" content="a">
<!-- a - comment --><![endif]--><![CDATA[data]]><script type="application/ld+json">{}</script><script/></head>
<BODY><div class="sidebar"><svg><path/></svg><svg/><svg><svg></svg><div></div ></ stray></>
<nav class="topAd hidden has-nav post-body" id = a role=menu hidden style="display:none" aria-hidden="true">
<ul><li><a href="#a">a<a href=b>b</a><li>c</ul></nav>
<h1><a href="#a">¶</a><button>The title</button> of the page&nbsp;&shy;&amp;&#65;\u00a0< é</h2>
<time itemprop=datePublished itemtype=Thing datetime="2020-01-01">then</time>
<ol start=2><li>a<sup>2</sup>
字
字</ol><script><!--<script></script>--></script><pre>a<b class=ln>b</b>\n<br></pre>
<table><tbody><tr><td rowspan=2 colspan=2><b>a</div></b><td><span><p>b</span><tr><th>c</table></p></br></div>
<div class="widget comments">${TEASER.repeat(3)}</div>
<p><b>a</b><br><br>b<span hidden>c</span><p>d<select><option>e<input>`;

export function warmUp(read: (html: Uint8Array) => unknown): void {
  const html = Buffer.from(PAGE);
  for (let reading = 0; reading < READINGS; reading++) read(html);
}
