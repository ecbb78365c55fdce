import { join } from 'node:path';
import { MODEL_FILES } from '../../../dist/lib/model/folder.js';
import { fileAt, job } from './section.js';

export const modelFiles = Object.fromEntries(MODEL_FILES.map((name) => [name, fileAt(join(job.folder, name))]));
