import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { publicUrl, withoutSecrets } from '../../../lib/messages/secrets.js';

const RUNS = { seed: 1, numRuns: 300 };
const HARMLESS = [
  'author=hugo',
  'tokenizer=bpe',
  'code=fr',
  'key=a/b.txt',
  'expires=3',
  'to=a@b.fr',
  'q=%7e+',
  'x',
  '',
];

const plainUrl = fc
  .tuple(fc.webUrl({ authoritySettings: { withPort: true, withIPv6: true } }), fc.array(fc.constantFrom(...HARMLESS)))
  .map(([url, query]) => (query.length > 0 ? `${url}?${query.join('&')}` : url));
const secret = fc.stringMatching(/^S3CR3T[\w%~+-]{0,20}z$/);
const password = fc.stringMatching(/^S3CR3T[\w!$&'*,;=:@ "]{0,8}S3CR3T$/).filter((text) => !/@.*[ "]/.test(text));
const append = (url: string, query: string) => `${url}${url.includes('?') ? '&' : '?'}${query}`;
const signers = [
  (url: string, value: string) => append(url, `X-Amz-Credential=${value}&X-Amz-Signature=${value}`),
  (url: string, value: string) => append(url, `sv=2024&se=${value.length}&sig=${value}`),
  (url: string, value: string) => append(url, `Policy=${value}&Signature=${value}&Key-Pair-Id=${value}`),
  (url: string, value: string) => append(url, `password=${value}`),
];
const secretUrl = fc.oneof(
  fc.tuple(plainUrl, password).map(([url, value]) => url.replace('://', () => `://ana:${value}@`)),
  fc.tuple(plainUrl, secret, fc.constantFrom(...signers)).map(([url, value, sign]) => sign(url, value)),
  fc
    .tuple(plainUrl, secret, fc.constantFrom('token', 'accessToken', 'api_key', 'key', 'client-secret'))
    .map(([url, value, name]) => append(url, `${name}=${value}`)),
);
const texts = (url: string) => [`${url}: not found`, `see (${url}).`, `--set files=[${url},${url}]`, `'${url}'`];

test('a URL with no credentials comes back byte for byte, alone or in a text', () => {
  const property = fc.property(plainUrl, (url) => {
    assert.is(publicUrl(url), url);
    for (const text of texts(url)) assert.is(withoutSecrets(text), text);
  });
  fc.assert(property, RUNS);
});

test('no secret is left, and hiding it again changes nothing', () => {
  const property = fc.property(secretUrl, (url) => {
    const shown = publicUrl(url);
    assert.not.match(shown, 'S3CR3T');
    assert.is(publicUrl(shown), shown);
    for (const text of texts(url)) assert.not.match(withoutSecrets(text), 'S3CR3T');
    for (const text of texts(shown)) assert.is(withoutSecrets(text), text);
  });
  fc.assert(property, RUNS);
});

test('a file that is signed again keeps its URL, and another token gives another', () => {
  const property = fc.property(plainUrl, secret, secret, fc.constantFrom(...signers), (url, first, second, sign) => {
    assert.is(publicUrl(sign(url, first)), publicUrl(sign(url, second)));
    const [one, other] = [first, second].map((token) => publicUrl(append(url, `token=${token}`)));
    assert.is(one === other, first === second);
  });
  fc.assert(property, RUNS);
});

test("a proxy's password is hidden, and one that makes its URL invalid", () => {
  assert.is(withoutSecrets('via socks5://ana:pw@proxy:1080.'), 'via socks5://proxy:1080.');
  assert.is(withoutSecrets('https://ana:p/w#d@host/a.txt is not valid'), 'https://host/a.txt is not valid');
});

test.run();
