import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { addressOf } from '../../../lib/text/urls/address.js';
import { findListed, loadList } from '../../../lib/text/urls/blocklist.js';
import type { ListKind } from '../../../lib/text/urls/entries.js';
import { Project } from '../../support/project.js';
import { failureOf } from '../../support/reading.js';

const project = new Project();

/** Those of the URLs that a list blocks. */
async function blocked(kind: ListKind, list: string | Uint8Array, urls: string[] = []) {
  project.write('list', list);
  const set = await loadList({ path: project.at('list'), name: 'list', sha256: sha256(list) }, kind);
  const blocklist = { domains: [], urls: [], words: [], [kind]: [set] };
  return urls.filter((url) => findListed(blocklist, addressOf(url) ?? assert.unreachable(url)));
}

const LISTED = [
  'http://www.a.example/x',
  'https://u:p@A.example.:8080',
  'a.example?q',
  '//BÜCHER.example/',
  'http://xn--bcher-kva.example',
];
const OTHERS = [
  'http://a.example.org/',
  'http://ba.example/',
  'http://a.example@b.example/a.example',
  'http://shop.domain/',
  'http://shop.total/',
];

test('a domain is matched by whole labels from the right, however its list was saved', async () => {
  const lists = [
    'a.example\nxn--bcher-kva.example',
    '\ufeff# ours\r\n\r\n A.EXAMPLE. # why\r\n*.Bücher.example\r\n',
    '127.0.0.1 localhost\n::1 ip6-localhost\n0.0.0.0\ta.example bücher.example # two\n',
    '[Adblock Plus 2.0]\n! Title: x\n||a.example^\n||bücher.example^$all\n',
    'https://a.example:443/\n.bücher.example\n',
    'Domain\n"a.example"\nbücher.example\n',
    'Our list;;\n;;\nwhy;"Domain name";by\n"ads; more";a.example;b.example\n;bücher.example;\nnone;;\n',
    'Blocked sites\n\nDomain;Why\na.example;x\nDomain;Why\nbücher.example;y\n;\nTotal;2\n',
    'Blocked sites, 2024\n\nDomain,Why\na.example,x\nbücher.example,y\n"Total: 2",\n',
    'Sites that we block\n\nDomain\na.example\nbücher.example\n',
    'rank,host\n1,a.example\n2, bücher.example\n',
    gzipSync('a.example\nbücher.example\n'),
  ];
  for (const list of lists) assert.equal(await blocked('domains', list, [...LISTED, ...OTHERS]), LISTED, String(list));
});

test('any list of domains blocks just the hosts that end in one of them', async () => {
  const host = fc
    .array(fc.constantFrom('a', 'b', 'ab', 'a-b'), { minLength: 1, maxLength: 4 })
    .map((labels) => labels.join('.'));
  const property = fc.asyncProperty(
    fc.array(host, { maxLength: 40, size: 'max' }),
    fc.array(host),
    async (list, hosts) => {
      const expected = hosts.filter((one) => list.some((domain) => `.${one}`.endsWith(`.${domain}`)));
      assert.equal(await blocked('domains', list.join('\n'), hosts), expected);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('a URL covers the paths below it, and a word must be whole', async () => {
  const below = [
    'https://www.a.example/forum',
    'http://a.example/Forum/1#x',
    'a.example/forum?p=2',
    'b.example/caf%C3%A9?a=1,2&b',
  ];
  const urls = [...below, 'a.example/forums', 'a.example/', 'm.a.example/forum', 'b.example/café?a=1,23'];
  assert.equal(await blocked('urls', 'a.example/forum/\nHTTP://www.b.example/café?a=1,2\n', urls), below);
  const holding = ['http://best-casino.example/', 'a.example/?q=CASINO', 'a.example/free_spins', 'a.example/d%C3%A9s'];
  assert.equal(await blocked('words', 'casino\n\nterms\nTotal\n', ['a.example/casino', 'a.example/total']), [
    'a.example/casino',
    'a.example/total',
  ]);
  const others = ['a.example/casinos', 'a.example/free/of/spins'];
  assert.equal(await blocked('words', 'Casino\nfree spins\ndés\n', [...holding, ...others]), holding);
});

test('a line that is no entry is named, with the cause', async () => {
  const cases: [ListKind, string | Uint8Array, RegExp][] = [
    ['domains', 'a.example\n\nb.example/forum', /^list: line 3: "b.example\/forum" has a path/],
    ['domains', 'Blocked sites of ours\na.example', /line 1: .* is not a domain/],
    ['domains', '1,a.example\n', /line 1: .* several cells.* a column "domain"/],
    ['domains', 'a.example\n@@||b.example^', /line 2: .* Adblock rule/],
    ['domains', 'a.example##.banner', /line 1: .* Adblock rule/],
    ['domains', 'ads*.example', /line 1: .* is not a domain/],
    ['domains', Buffer.from('\ufeffa.example', 'utf16le'), /UTF-16, not UTF-8/],
    ['domains', Buffer.from('a.example\nbücher.example', 'latin1'), /line 2.* not UTF-8/],
    ['urls', '/forum', /line 1: .* is not a URL/],
    ['words', 'casino, poker', /line 1: .* several cells/],
    ['words', 'casino.*', /line 1: .* is a pattern/],
  ];
  for (const [kind, list, message] of cases) assert.match((await failureOf(blocked(kind, list))).message, message);
});

test.run();
