import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../lib/algorithms/random.js';
import { configOf } from '../../lib/model/architectures/sizes.js';
import { encoderShapes } from '../../lib/model/encoder.js';
import { asTensors, writeModel } from '../../lib/model/folder.js';
import { randomWeights } from '../../lib/model/weights.js';
import { Project, ROOT } from './project.js';
import { fileOf, trainedJson } from './tokenizers.js';

/** Small tasks that a miniature model learns in seconds. */

const treebankFile = (split: string) => join(ROOT, `demo/treebank/${split}.conllu`);

export const TREEBANK = {
  use: 'dataset',
  train: treebankFile('train'),
  dev: treebankFile('dev'),
  test: treebankFile('test'),
};

const NAMES = ['Jean', 'Marie', 'Paul', 'Anne', 'Luc'];
const TOWNS = ['Paris', 'Lyon', 'Nantes', 'Lille'];
const OTHERS = ['le', 'contrat', 'salarié', 'de', 'travail', 'une', 'prime'];

function draw<Item>(random: Random, items: Item[]) {
  return items[random.below(items.length)];
}

/** BIO columns in which a name is followed by a town's name as the surname, so that only context tells them apart. */
export function entityColumns(sentences: number, seed: number, phrases = 3) {
  const random = new Random(seed);
  const phrase = () =>
    `${draw(random, OTHERS)}\tO\n` +
    (random.below(2)
      ? `${draw(random, NAMES)}\tB-PER\n${draw(random, TOWNS)}\tI-PER\n`
      : `${draw(random, TOWNS)}\tB-LOC\n`);
  return Array.from({ length: sentences }, () => `${Array.from({ length: phrases }, phrase).join('')}\n`).join('');
}

/** Pairs whose class is given by the word that the hypothesis repeats. */
export function pairTable(pairs: number, seed: number) {
  const random = new Random(seed);
  const rows = Array.from({ length: pairs }, (_, pair) => {
    const clue = ['contrat', 'travail', 'prime'][pair % 3];
    return `${draw(random, NAMES)} de ${draw(random, TOWNS)}\t${clue} ${clue} ${clue}\t${pair % 3}\n`;
  });
  return rows.join('');
}

/** Texts whose class, from 0 to 2, is given by the word that they repeat. */
export function labelledTable(texts: number, seed: number) {
  const rows = pairTable(texts, seed).replace(/\t(?=\d)/g, ',');
  return `text,label\n${rows.replaceAll('\t', ' ')}`;
}

/** A folder with an untrained model of one layer, whose window is 40 tokens. */
export async function miniatureModel() {
  const text = readFileSync(TREEBANK.train, 'utf8').match(/(?<=# text = ).*/g) ?? [];
  const json = trainedJson([...text, ...new Array(20).fill([...NAMES, ...TOWNS, ...OTHERS].join(' '))], 200);
  const shape = { layers: 1, hidden: 32, intermediate: 32, positions: 42 };
  const config = { ...configOf({ size: 'tiny' }, { size: 200, pad: 1 }, 0), ...shape };
  const shapes = encoderShapes(config);
  const project = new Project();
  await writeModel((name) => project.at(name), {
    config,
    head: 'Model',
    tensors: asTensors(randomWeights(shapes, new Random(1)), shapes),
    tokenizer: fileOf('tokenizer.json', json),
  });
  return project.folder;
}
