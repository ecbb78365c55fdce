import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { type PersonalKind, redactText } from '../../../lib/text/redact/redact.js';

const ALL: PersonalKind[] = ['email', 'ip', 'phone', 'iban'];

function redact(text: string, counted: string[] = []) {
  return redactText(text, ALL, (kind) => counted.push(kind)) ?? text;
}

/** In each case, what stands in ⟦ ⟧ must be replaced, and nothing else. */
function check(kind: PersonalKind, replacement: string, cases: string[]) {
  const counted: string[] = [];
  assert.equal(
    cases.map((marked) => redact(marked.replace(/[⟦⟧]/g, ''), counted)),
    cases.map((marked) => marked.replace(/⟦.*?⟧/g, replacement)),
  );
  assert.equal(
    counted,
    cases
      .join()
      .match(/⟦/g)
      ?.map(() => kind),
  );
}

test('a whole e-mail address goes, and nothing beside it', () => {
  check('email', 'email@example.com', [
    '请联系⟦zhang.san@mail.example⟧谢谢。メールは⟦12345@mail.example⟧まで',
    'à ⟦élodie.müller+x@société.example⟧, ou l’⟦info@a.example⟧.',
    'почта⟦ivan@a.example⟧ и ⟦иван@пример.рф⟧ и ⟦张三@a.example⟧',
    "<mailto:⟦O'Brien@A.CO.EXAMPLE⟧>;⟦_b@c.example⟧Next...⟦d@e.example⟧.Then",
    '?email=⟦john%40mail.example⟧&b=⟦a&#64;163.example⟧ ⟦ｌｅａ＠ａ．ｅｘａｍｐｌｅ⟧ ⟦git@lea.example⟧: hello',
    'git@github.com:foo/bar.git ssh://git@code.example/a ssh -T git@github.com pkg@1.2.3-beta.rc',
    'logo@2x.png lodash@4.17.21 @someone.example amig@s.Hola user@localhost email@example.com',
  ]);
});

test('public IP addresses go, while private ones, versions and section numbers stay', () => {
  check('ip', '192.0.2.1', [
    'from ⟦93.184.216.34⟧. Use ⟦8.8.8.8⟧, http://⟦1.2.3.4⟧:80/ or 服务器⟦93.184.216.34⟧上',
    'The IP address is ⟦2.1.0.4⟧; range ⟦93.184.216.0⟧-⟦93.184.216.255⟧',
    'ssh root@⟦23.12.5.9⟧\n⟦23.12.5.9⟧ - - [10/Oct/2020:13:55:36] "GET /"\n⟦5.9.12.3⟧ GET /\n⟦5.9.12.3⟧\nNext',
    'сервер ⟦23.12.5.9⟧, 服务器⟦23.12.5.9⟧, Servidor ⟦23.12.5.9⟧, 我的IP⟦93.184.216.34⟧, IP⟦5.9.12.3⟧, ⟦２３．１２．５．９⟧',
    '2 sec ⟦93.184.216.34⟧, log_⟦93.184.216.34⟧, Firefox ⟦93.184.216.34⟧, MySQL ⟦5.9.12.3⟧:3306, ip%3D⟦5.9.12.3⟧',
    'Foo 2.1.0.4, Éditeur 12.0.3.1 and Notepad++ 8.6.2.0; Foo ⟦5.9.12.3⟧, Foo ⟦93.1.0.4⟧, Foo ⟦2.1.0.44⟧, at ⟦2.1.0.4⟧',
    'From ⟦2.1.0.4⟧, Servidor ⟦2.1.0.4⟧, Host ⟦2.1.0.4⟧, Foo ⟦2.1.0.4⟧:80, Foo ⟦2.1.0.0⟧/16, Lea: ⟦2.1.0.4⟧',
    'Firefox 115.0.2.1, Chrome 120.0.0.0, 2.1.0.4b2',
    '10.0.0.1 127.0.0.1 192.168.1.1 172.31.0.9 169.254.1.1 100.64.0.1 255.255.255.0 224.0.0.1 0.0.0.0',
    'version 2.1.0.4, v2.100.0.4, Version: 52.1.0.4, Chrome/120.0.0.0, lib-2.1.0.44, x==1.2.3.40, Python 3.11.2.1',
    '6.2.1.3. Titles\nsee 11.7.3.2, 1.3.6.1.4.1, 1.000.000.000, 300.1.2.3 and 12.03.2020',
  ]);
  check('ip', '2001:db8::1', [
    '[⟦2606:2800:220:1:248:1893:25c8:1946⟧]:80, IPv6:⟦2A00:1450::200e⟧. ⟦2a00::1⟧: down',
    '::1 fe80::2a00:1 2001:db8::5 12:30:45 2020:01:02 a[2000::2] 00:1a:2b:3c:4d:5e std::vector',
  ]);
});

test('telephone numbers go, while dates and other numbers stay', () => {
  check('phone', '+1 202-555-0100', [
    '⟦+33 (0)1 99 00 12 34⟧, ⟦01.99.00.12.34⟧ ou ⟦0199001234⟧; ⟦01 99 00 12 34⟧ ⟦01 99 00 12 35⟧Fax',
    '⟦(202) 555-0143⟧, ⟦202-555-0143⟧, ⟦+12025550143⟧ (⟦020 7946 0123⟧) Tel: ⟦555 0143⟧. ⟦030/23125123⟧',
    '電話：⟦０３－１２３４－５６７８⟧、⟦０９０ー１２３４ー５６７８⟧ تلفن: ⟦۰۲۱۱۲۳۴۵۶۷۸⟧ ⟦+९१ ९८७६५ ४३२१०⟧, ２０２０－０１－０２',
    '2020-01-02, 01.02.2020 10:30, 01/02/2020, 01-02-20 10 h, 1914-1918, 1 234 567 890, +1 000 000 000, 0.123456789',
    'ISBN 0-306-40615-2, 978-0-306-40615-7, MA 02111-1307, 1700000000, +48.858370, 10.0.19041.1',
  ]);
});

test('an IBAN goes if its check digits are right', () => {
  check('iban', 'XX00 0000 0000 0000', [
    'IBAN ⟦GB82 WEST 1234 5698 7654 32⟧ BIC X, ⟦DE89370400440532013000⟧, ⟦be68 5390 0754 7034⟧ 2020',
    'GB82WEST12345698765433, un déficit de 12 milliards sur lequel',
  ]);
});

test('a second pass changes nothing, and a line is redacted as it would be alone', () => {
  const unit = fc.constantFrom('a@b.example', '93.184.216.34', '2a00::1', '+33 1 99 00 12 34', 'version', '文', '\n');
  const property = fc.property(fc.array(unit), (units) => {
    const text = units.join(', ');
    const once = redact(text);
    assert.is(redact(once), once);
    assert.is(
      text
        .split('\n')
        .map((line) => redact(line))
        .join('\n'),
      once,
    );
  });
  fc.assert(property, { seed: 1 });
});

test('long runs of what an address is made of are got through', () => {
  for (const unit of ['a', 'a.', '@', 'a@', '@a.1', `a@${'1.'.repeat(12)}`, '1', '1.', '1 ', '(1', '2a00:', 'FR76 ']) {
    const text = unit.repeat(200_000 / unit.length);
    assert.ok(redact(text) === text, unit);
  }
});

test.run();
