import { posix } from 'node:path';
import PQueue from 'p-queue';
import { allEnded } from '../../../lib/algorithms/collections.js';
import { measure } from '../../../lib/io/hashing.js';
import { below, isMissing, LocationError, readWhole, s3Location } from '../../../lib/io/locations/index.js';
import type { S3 } from '../../../lib/io/locations/s3.js';
import type { Upload } from '../../../lib/io/locations/s3-upload.js';
import type { Draft } from './drafts.js';
import { type Found, NotedFolder, noteText } from './noted-folder.js';
import type { Owner } from './owners.js';

const REQUESTS_AT_ONCE = 16;

/** Remembers hashes, since each takes a download. */
const hashesByVersion = new Map<string, string>();

function forEach<Item, Value>(items: readonly Item[], work: (item: Item) => Promise<Value>): Promise<Value[]> {
  const queue = new PQueue({ concurrency: REQUESTS_AT_ONCE });
  return allEnded(items.map((item) => queue.add(() => work(item))));
}

/** For a step that only saves work or tidies up, which some credentials may not take. */
function unlessRefused(error: unknown): undefined {
  if (error instanceof LocationError && error.trouble === 'refused') return undefined;
  throw error;
}

/** A prefix in a bucket, as it was when it was opened. A draft there is a multipart upload that is not yet completed. */
export class BucketDestination extends NotedFolder {
  readonly #objects = new Map<string, Required<Found>>();
  #uploads = new Set<string>();

  private constructor(
    private readonly s3: S3,
    folder: string,
    noteName: string,
    note: string | undefined,
    /** What the name of every file of interest begins with. */
    private readonly startingWith: string,
  ) {
    super(folder, noteName, note);
  }

  static async open(folder: string, noteName: string, startingWith = ''): Promise<BucketDestination> {
    const s3 = await s3Location();
    const note = await readWhole(s3, below(folder, noteName)).then(String, (error) => {
      if (isMissing(error)) return undefined;
      throw error;
    });
    const destination = new BucketDestination(s3, folder, noteName, note, startingWith);
    for await (const { name, size, version } of s3.list(folder, { startingWith }))
      destination.#objects.set(name, { size, stamp: version });
    destination.#uploads = new Set((await destination.#openUploads()).map(({ id }) => id));
    await destination.examine([...destination.noted.values()].flat());
    return destination;
  }

  /** Hashes the objects that could be these files, unless the note knows their ETags. `holds` can then tell. */
  async examine(files: readonly Draft[]): Promise<void> {
    const sizes = new Set(files.map(({ name, size }) => `${size} ${name}`));
    const unknown = [...this.#objects].filter(
      ([name, { size, stamp }]) =>
        sizes.has(`${size} ${name}`) && !(this.notedHash(name, stamp) ?? this.hashOf(name, stamp)),
    );
    await forEach(unknown, async ([name, { stamp }]) => {
      const { sha256 } = await measure(this.s3.read(this.#at(name), { version: stamp }));
      hashesByVersion.set(`${stamp} ${this.#at(name)}`, sha256);
    });
  }

  found(name: string): Found | undefined {
    return this.#objects.get(name);
  }

  topNames(): string[] {
    return [...this.#objects.keys()].filter((name) => !name.includes('/'));
  }

  hasDraft({ upload = '' }: Draft): boolean {
    return this.#uploads.has(upload);
  }

  async commit(files: readonly Draft[], stale: readonly string[], owners: readonly Owner[]): Promise<void> {
    const arriving = await forEach(
      files.filter((file) => !this.holds(file)),
      async (file) => {
        const upload = this.s3.uploadAt(this.#at(file.name), file.upload ?? '');
        if (!file.upload || (await upload.recall()) !== file.size) throw this.lostDraft(file.name);
        return { file, upload };
      },
    );
    const isChanging = arriving.length + stale.length > 0;
    const expected = arriving.map(({ file, upload }) => ({ ...file, stamp: upload.expectedVersion }));
    if (isChanging) await this.#writeNote(noteText([...this.intact, ...expected], owners));
    // One file is replaced in one step.
    const replaced = files.length > 1 ? expected.map(({ name }) => name).filter((name) => this.#objects.has(name)) : [];
    await this.s3.remove([...stale, ...replaced].map((name) => this.#at(name)));
    for (const name of stale) this.#objects.delete(name);
    await forEach(arriving, async ({ file, upload }) => {
      this.#objects.set(file.name, { size: file.size, stamp: await upload.complete() });
    });
    const text = noteText(
      files.map((file) => ({ ...file, stamp: this.found(file.name)?.stamp })),
      owners,
    );
    if (isChanging) await this.#writeNote(text);
    // An export that is already right may be checked with credentials that only read.
    else if (text !== this.noteFound) await this.#writeNote(text).catch(unlessRefused);
  }

  async removeDrafts(isOwnName: (name: string) => boolean): Promise<void> {
    const isOwn = ({ object }: Upload): boolean => {
      const name = object.address.slice(this.#at('').length);
      return /^([^/]+=[^/]*\/)?[^/]+$/.test(name) && isOwnName(posix.basename(name));
    };
    await forEach((await this.#openUploads()).filter(isOwn), (upload) => upload.abort().catch(unlessRefused));
  }

  protected hashOf(name: string, stamp: string): string | undefined {
    return hashesByVersion.get(`${stamp} ${this.#at(name)}`);
  }

  #at(name: string): string {
    return below(this.folder, name);
  }

  async #openUploads(): Promise<Upload[]> {
    return (await this.s3.openUploads(this.#at(this.startingWith)).catch(unlessRefused)) ?? [];
  }

  async #writeNote(text: string): Promise<void> {
    await this.s3.write(this.#at(this.noteName), Buffer.from(text));
  }
}
