import { test } from 'uvu';
import { checkOwnership } from '../support/ownership.js';

test('random commands leave foreign files as they are, and every tagged run and model open', () =>
  checkOwnership(1, 12));

test.run();
