import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { languageModelForm } from '../../../../lib/text/ngram/normalise.js';

test("the language model's form is what CCNet's own normaliser gives", () => {
  assert.is(languageModelForm('  L’Été 2019 : « déjà » !\t'), `l'ete 0000 : " deja " !`);
  assert.is(languageModelForm("L'été 1984"), "l'ete 0000");
  assert.is(languageModelForm('« »'), '" "');
  assert.is(languageModelForm('Œuvre à 12 € — fin…\nSuite'), 'œuvre a 00 €  -  fin...suite');
});

test.run();
