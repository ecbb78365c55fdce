import { execFileSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';

const COMMAND = 'dist/cli/main.js';

chmodSync(COMMAND, 0o755);
writeFileSync('dist/pipeline.schema.json', execFileSync(process.execPath, [COMMAND, 'stages', '--schema']));
