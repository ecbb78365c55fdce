import { readFileSync } from 'node:fs';
import { TextBuilder } from '../../../dist/lib/arrow/builders.js';
import { encodeDocuments } from '../../../dist/lib/text/tokenizer/documents.js';
import { readTokenizer } from '../../../dist/lib/text/tokenizer/index.js';
import { fileAt, job, timeSection } from './section.js';

const tokenizer = await readTokenizer(fileAt(job.tokenizer));
const texts = new TextBuilder();
for (const text of JSON.parse(readFileSync(job.texts, 'utf8'))) texts.addString(text);

timeSection(() => ({ tokens: encodeDocuments(texts.toColumn(), tokenizer, { unit: 'document' }).ids.offsets.at(-1) }));
