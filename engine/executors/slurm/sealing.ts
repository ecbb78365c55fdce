import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { DataError } from '../../../lib/messages/errors.js';
import { withoutSecrets } from '../../../lib/messages/secrets.js';

/**
 * Tasks that hold credentials reach their jobs encrypted, and the key travels in sbatch's environment. The credentials
 * themselves would not fit there: a variable holds 128 KiB, and an array may have thousands of signed URLs.
 */

export const KEY_VARIABLE = 'AFFINAGE_TASKS_KEY';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Whether a value holds a source's `secret`, or a URL with credentials. */
export function hasSecrets(value: unknown): boolean {
  if (typeof value === 'string') return withoutSecrets(value) !== value;
  if (value === null || typeof value !== 'object') return false;
  return 'secret' in value || Object.values(value).some(hasSecrets);
}

export function newKey(): string {
  return randomBytes(KEY_BYTES).toString('hex');
}

export function seal(text: string, key: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, Buffer.from(key, 'hex'), nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64');
}

export function unseal(sealed: string, key: string | undefined): string {
  if (!key) {
    throw new DataError(
      `the job did not get the variable ${KEY_VARIABLE}, which opens its credentials. ` +
        "Ask the cluster's administrators to let sbatch --export pass it, or download the files first",
    );
  }
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv(CIPHER, Buffer.from(key, 'hex'), bytes.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
}
