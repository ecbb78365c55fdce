import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import glob from 'fast-glob';
import PQueue from 'p-queue';
import * as assert from 'uvu/assert';
import { sha256, sha256OfFile } from '../../lib/algorithms/hashing.js';
import { CrawlServer } from '../support/crawl-server.js';
import { Project, ROOT } from '../support/project.js';
import { built, folderOf, type Release } from './releases.js';
import { CRAWL, FILES, FINISHED, REMOTE_FILES, stagesOf, VARIANT, VIEWS } from './study.js';

interface Recorded {
  /** The crawl's URL is in the keys, so its server must come back on the same port. */
  port: number;
  views: Record<string, unknown>;
  guesses: string[];
}

export function hashesIn(folder: string, pattern = '**') {
  const names = glob.sync(pattern, { cwd: folder, ignore: ['_manifest.json'] }).sort();
  // The changelog tells of this new name.
  return Object.fromEntries(
    names.map((name) => [name.replace(/^_(?=tokenizer)/, ''), sha256OfFile(join(folder, name))]),
  );
}

/** The rows that `cat` prints, or the hash of each file in the folder that `path` prints. */
export async function look(project: Project, view: string, ...flags: string[]) {
  const [command, stage, ...own] = view.split(' ');
  if (command === 'path') return hashesIn(await project.path(stage, ...own, ...flags));
  return project.cat(stage, ...own, ...flags);
}

export async function lookAtAll(project: Project, ...flags: string[]) {
  // Stages with equal results share a folder, which one `path` may lay out anew while another's is being read.
  const queues = { cat: new PQueue({ concurrency: availableParallelism() }), path: new PQueue({ concurrency: 1 }) };
  const seen = await Promise.all(
    VIEWS.map((view) => queues[view.split(' ')[0]].add(() => look(project, view, ...flags))),
  );
  return Object.fromEntries(VIEWS.map((view, index) => [view, seen[index]]));
}

export async function guessesOf(project: Project, ...flags: string[]) {
  const printed = await project.succeed('fill-mask', 'pipeline.yaml', 'model', 'Le <mask> est là.', ...flags);
  return printed.match(/(?<=^[\d.]+\t)[^\t]*/gm) ?? [];
}

async function serveCrawl(port?: number) {
  const server = await CrawlServer.start(port);
  server.addCrawl(CRAWL, REMOTE_FILES);
  return server;
}

async function interruptTraining(project: Project) {
  const { child, output, ended } = project.start('interrupted');
  while (child.exitCode === null && !output.stderr.includes('step 5:')) await sleep(5);
  assert.ok(child.kill('SIGTERM'), output.stderr);
  await ended;
  const checkpoints = glob.sync('artifacts/**/checkpoint-v*', { cwd: project.folder, onlyDirectories: true });
  assert.is(checkpoints.length, 1, output.stderr);
}

/** Unlike Node's own copy, this keeps the hard links that a store has. */
function copy(from: string, to: string) {
  rmSync(to, { recursive: true, force: true });
  execFileSync('cp', ['-a', from, to]);
}

/** A project that a release has filled. It is made once, and put back in the same place for each test. */
export class Filled {
  recorded: Recorded;
  server: CrawlServer;
  readonly #home: string;

  private constructor(release: Release) {
    const recipe = [ROOT, FILES, REMOTE_FILES, stagesOf(''), VIEWS, readFileSync(new URL(import.meta.url), 'utf8')];
    this.#home = join(folderOf(release), `filled-${sha256(JSON.stringify(recipe)).slice(0, 12)}`);
  }

  static async by(release: Release) {
    const filled = new Filled(release);
    const record = join(filled.#home, 'recorded.json');
    if (existsSync(record)) {
      filled.recorded = JSON.parse(readFileSync(record, 'utf8'));
      // If another program has the port now, the store is filled again.
      filled.server = await serveCrawl(filled.recorded.port).catch(() => undefined);
    }
    if (!filled.server) {
      await filled.#fill(release);
      writeFileSync(record, JSON.stringify(filled.recorded));
    }
    return filled;
  }

  #project() {
    const project = new Project();
    project.folder = join(this.#home, 'project');
    project.env = { TF_NUM_INTRAOP_THREADS: '1', TF_NUM_INTEROP_THREADS: '1' };
    return project;
  }

  async #fill(release: Release) {
    rmSync(this.#home, { recursive: true, force: true });
    const project = this.#project();
    mkdirSync(project.folder, { recursive: true });
    project.bin = join(built(release), 'dist/cli/main.js');
    this.server = await serveCrawl();
    for (const [name, content] of Object.entries(FILES)) project.write(name, content);
    project.stages(stagesOf(this.server.url));
    await project.run(...VARIANT);
    await project.run(...FINISHED);
    await interruptTraining(project);
    // The copy comes first, since `path` adds folders that a user's store need not have.
    copy(project.folder, join(this.#home, 'snapshot'));
    const port = Number(new URL(this.server.url).port);
    this.recorded = { port, views: await lookAtAll(project), guesses: await guessesOf(project) };
  }

  /** The project as the release left it, under today's command. */
  restore() {
    const project = this.#project();
    copy(join(this.#home, 'snapshot'), project.folder);
    this.server.requests.length = 0;
    return project;
  }
}
