import { copyFileSync, statSync, writeFileSync } from 'node:fs';

// Turns the n-grams of the package eld, 1.6 MB of JavaScript, into the table that lib/text/language/scores.ts reads.
const OUTPUT = 'dist/lib/text/language/eld.bin';
const SOURCE = 'node_modules/eld/src';
/** eld stores each score less this. */
const LEAST_SCORE = 53;
const [STARTS_WORD, ENDS_WORD] = [1, 2];

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const inputs = ['scripts/build-language-table.js', 'node_modules/eld/package.json'];
if (inputs.every((path) => changedAt(path) < changedAt(OUTPUT))) process.exit(0);

const { ngramsData } = await import(`../${SOURCE}/ngrams/small.js`);
const { dictionary } = await import(`../${SOURCE}/dictionary.js`);
const { separators } = await import(`../${SOURCE}/regexPatterns.js`);

// eld spells each byte of UTF-8 as one character, and an edge of the word as a space.
const byteOf = new Map(dictionary.map((character, byte) => [character, byte]));
const ngrams = [];
const scores = [];
for (const [spelling, ofLanguages] of Object.entries(ngramsData.ngrams)) {
  const bytes = [...spelling.trim()].map((character) => byteOf.get(character));
  const edges = (spelling.startsWith(' ') ? STARTS_WORD : 0) | (spelling.endsWith(' ') ? ENDS_WORD : 0);
  if (bytes.length === 0 || bytes.length > 4 || bytes.includes(undefined)) continue;
  const packed = bytes.reduce((word, byte, at) => word | (byte << (8 * at)), 0);
  ngrams.push(packed, (scores.length << 2) | edges);
  const pairs = Object.entries(ofLanguages).map(([language, score]) => ((score + LEAST_SCORE) << 6) | Number(language));
  scores.push(pairs.length, ...pairs);
}
const isLetter = Uint8Array.from({ length: 2 ** 16 }, (_, code) =>
  Number(!/['`’]/.test(String.fromCharCode(code)) && String.fromCharCode(code).search(separators) < 0),
);

const parts = [Int32Array.of(ngrams.length), Int32Array.from(ngrams), isLetter, Uint16Array.from(scores)];
writeFileSync(OUTPUT, Buffer.concat(parts.map(({ buffer }) => Buffer.from(buffer))));
copyFileSync('node_modules/eld/LICENSE', 'dist/lib/text/language/eld.LICENSE');
