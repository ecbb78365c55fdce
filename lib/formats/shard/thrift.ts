/** Parquet's headers and footer. The build bundles this file, since loading these packages whole would slow every worker's start. */

export { parquetMetadata } from 'hyparquet/src/metadata.js';
export { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
export { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
export { writePageHeader } from 'hyparquet-writer/src/datapage.js';
export { writeMetadata } from 'hyparquet-writer/src/metadata.js';
