import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PARAGRAPHS, paragraphs, site } from '../../lib/text/html/pages.js';
import { Project } from '../../support/project.js';
import { warcFile } from '../../support/warc.js';

const ARTICLES = {
  zh: [
    '奶酪在云杉木板上静置数月，每周翻动两次并用盐水擦拭表面。',
    '地窖太干燥会使外皮开裂，太潮湿则会滋生不需要的霉菌。',
  ],
  th: [
    'เนยแข็งถูกพักไว้บนแผ่นไม้เป็นเวลาหลายเดือน และถูกพลิกกลับด้านสัปดาห์ละสองครั้ง',
    'ห้องเก็บที่แห้งเกินไปทำให้เปลือกแตก ส่วนห้องที่ชื้นเกินไปทำให้เกิดเชื้อรา',
  ],
  fr: [
    'Les meules reposent plusieurs mois sur des planches d’épicéa.',
    'Une cave trop sèche fend la croûte, et une cave trop humide la gâte.',
  ],
};

const stages = {
  pages: { use: 'warc', files: '*.warc' },
  text: { use: 'extract', from: 'pages', 'keep-rejected': true },
};

test('articles in Chinese, Thai and French become documents, and a page with no text is counted', async () => {
  const head = '<title>Rinds</title><meta property="article:published_time" content="2021-03-04">';
  const empty = '<html><body><img src="a.png">';
  const file = warcFile({
    'https://a.example/zh': site(paragraphs(ARTICLES.zh), head),
    'https://a.example/empty': empty,
    'https://a.example/th': site(paragraphs(ARTICLES.th)),
    'https://a.example/fr': site(paragraphs(ARTICLES.fr)),
  });
  const project = new Project(stages, { 'a.warc': file, 'b.warc': warcFile({ 'https://b.example/': empty }) });
  assert.equal((await project.run()).text.dropped, { 'no-text': 2 });
  const [documents, rejected] = await Promise.all([project.cat('text'), project.cat('text', '--rejected')]);
  assert.equal(Object.keys(documents[0]), ['id', 'url', 'text', 'date', 'title', 'published']);
  assert.equal(
    documents.map(({ url, text, title, published }) => [url.slice(-2), text, title, published]),
    [
      ['zh', ARTICLES.zh.join('\n'), 'Rinds', '2021-03-04'],
      ['th', ARTICLES.th.join('\n'), null, null],
      ['fr', ARTICLES.fr.join('\n'), null, null],
    ],
  );
  assert.equal([rejected[0].url, rejected[0].text], ['https://a.example/empty', empty]);
});

test('one page gives the same text twelve times, on one worker and on two', async () => {
  const copies = (host: string) =>
    warcFile(Object.fromEntries([1, 2, 3, 4, 5, 6].map((at) => [`https://${host}/${at}`, site(paragraphs())])));
  for (const workers of ['1', '2']) {
    const project = new Project(stages, { 'a.warc': copies('a.example'), 'b.warc': copies('b.example') });
    await project.run('--workers', workers);
    const texts = (await project.cat('text')).map(({ text }) => text);
    assert.equal(texts, Array(12).fill(PARAGRAPHS.join('\n')));
  }
});

test.run();
