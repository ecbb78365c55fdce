import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';

const COMMAND = 'dist/cli/main.js';
const DRIVER = 'lib/model/runtimes/pytorch/driver';

chmodSync(COMMAND, 0o755);
rmSync(`dist/${DRIVER}`, { recursive: true, force: true });
cpSync(DRIVER, `dist/${DRIVER}`, { recursive: true, filter: (path) => !path.includes('__pycache__') });
writeFileSync('dist/pipeline.schema.json', execFileSync(process.execPath, [COMMAND, 'stages', '--schema']));
