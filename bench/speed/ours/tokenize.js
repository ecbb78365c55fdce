import { encodeDocuments } from '../../../dist/lib/text/tokenizer/documents.js';
import { readTokenizer } from '../../../dist/lib/text/tokenizer/index.js';
import { fileAt, job, readLines, timeSection } from './section.js';

const tokenizer = await readTokenizer(fileAt(job.model));
const lines = readLines(job.lines);

timeSection(() => ({ tokens: encodeDocuments(lines, tokenizer).ids.offsets.at(-1) }));
