/** What a stage of your own can import from `affinage`. */

export { z } from 'zod';
export { filterDocuments, filterLines, type Verdict } from './engine/filter.js';
export { defineStage, type Flow, type Stage, type Task } from './engine/stage.js';
export { DataError } from './lib/errors.js';
