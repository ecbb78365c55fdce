import { chmodSync } from 'node:fs';
import { delimiter } from 'node:path';
import type { Project } from './project.js';

/** Runs an array's jobs at once, with no more of the environment than `--export` names. It keeps a copy of their files. */
const SBATCH = `#!${process.execPath}
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const args = process.argv.slice(2);
const option = (name) => args.find((arg) => arg.startsWith('--' + name + '='))?.split('=')[1];
const [script, folder, ...command] = args.filter((arg) => !arg.startsWith('--'));
const names = (option('export') ?? process.env.SBATCH_EXPORT).split(',');
// These keep a job's requests on loopback, whatever else it lacks.
const guards = ['no_proxy', 'AWS_ENDPOINT_URL', 'AWS_EC2_METADATA_DISABLED', 'AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE'];
const env = Object.fromEntries([...names, ...guards].map((name) => [name, process.env[name]]));
for (let job = 0; job <= option('array').split(/[-%]/)[1]; job++)
  spawnSync('/bin/sh', [script, folder, ...command], { env: { ...env, SLURM_ARRAY_TASK_ID: job } });
fs.cpSync(folder, 'seen/' + option('job-name'), { recursive: true });
fs.appendFileSync('seen/arguments', args.join(' '));
fs.writeFileSync(folder + '/mine.txt', 'mine');
`;

export function onFakeSlurm(project: Project) {
  const scripts = { sbatch: SBATCH, squeue: '#!/bin/sh\n', scontrol: '#!/bin/sh\n', scancel: '#!/bin/sh\n' };
  for (const [name, script] of Object.entries(scripts)) {
    project.write(`bin/${name}`, script);
    chmodSync(project.at(`bin/${name}`), 0o755);
  }
  Object.assign(project.env, { PATH: `${project.at('bin')}${delimiter}${process.env.PATH}`, SBATCH_EXPORT: 'NONE' });
}
