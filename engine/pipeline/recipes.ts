import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { suggest } from '../../lib/messages/suggest.js';

// This file runs from dist/engine/pipeline.
const RECIPES = fileURLToPath(new URL('../../../pipelines', import.meta.url));

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The file of that name, else the shipped recipe. */
export function findPipeline(name: string, folder: string): string | undefined {
  return [resolve(folder, name), resolve(RECIPES, `${name}.yaml`)].find(isFile);
}

export function recipeNameOf(file: string): string | undefined {
  return dirname(file) === RECIPES ? basename(file, '.yaml') : undefined;
}

export function noSuchPipeline(name: string): string {
  const recipes = readdirSync(RECIPES).flatMap((file) => /^.*(?=\.yaml$)/.exec(file) ?? []);
  return `"${name}" is neither a pipeline file nor a recipe. ${suggest(name, recipes)}`;
}
