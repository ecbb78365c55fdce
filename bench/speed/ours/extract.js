import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { extract } from '../../../dist/lib/text/html/extract.js';
import { job, timeSection } from './section.js';

/** Times the extractor on every other page, once it has read the rest. */

const pages = [];
for (const name of readdirSync(job.shards)
  .filter((file) => file.endsWith('.parquet'))
  .sort()) {
  const file = await asyncBufferFromFile(join(job.shards, name));
  for (const { html } of await parquetReadObjects({ file, compressors })) pages.push(Buffer.from(html));
}
const half = (parity) => pages.filter((_, at) => at % 2 === parity);

for (const html of half(0)) extract(html);
await timeSection(() => {
  const texts = half(1).map((html) => extract(html).text ?? '');
  return { pages: texts.length, bytes: texts.reduce((total, text) => total + Buffer.byteLength(text), 0) };
});
