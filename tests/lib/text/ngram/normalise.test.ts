import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { stringAt } from '../../../../lib/arrow/columns.js';
import { languageModelForm, normalised } from '../../../../lib/text/ngram/normalise.js';
import { columnOf } from '../../../support/tokenizers.js';

test("the language model's form is what CCNet's own normaliser gives", () => {
  assert.is(languageModelForm('  L’Été 2019 : « déjà » !\t'), `l'ete 0000 : " deja " !`);
  assert.is(languageModelForm("L'été 1984"), "l'ete 0000");
  assert.is(languageModelForm('« »'), '" "');
  assert.is(languageModelForm('Œuvre à 12 € — fin…\nSuite'), 'œuvre a 00 €  -  fin...suite');
});

test('a column gets the same form, although most of it is done a character at a time', () => {
  const odd = fc.constantFrom(...'ΣΑİǅ한が\u3000\u00a0\x1c\n \u0301\u0344ो\u{1d165}\u{1d160}—．１٣😀');
  const text = fc.string({
    unit: fc.oneof(odd, fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }), fc.constant('É')),
  });
  const agrees = (one) => stringAt(normalised(columnOf(['x', one]), 'ccnet'), 1) === languageModelForm(one);
  fc.assert(fc.property(text, agrees), { seed: 1, numRuns: 3000 });
});

test.run();
