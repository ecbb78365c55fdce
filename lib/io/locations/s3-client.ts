import { HeadObjectCommand, S3Client, type S3ServiceException } from '@aws-sdk/client-s3';
import { loadConfig } from '@smithy/core/config';
import { DataError, messageOf } from '../../messages/errors.js';
import { changed, type Entry, isMissing, LocationError, missing } from './location.js';
import { Busy, isPassing, type Patience, waitToRetry } from './retries.js';
import { requestHandler } from './s3-transport.js';

// The library would print a notice about its future versions from every worker.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

const CREDENTIALS_ADVICE = 'Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the profile in AWS_PROFILE';
const WRONG_REGION = /^(PermanentRedirect|AuthorizationHeaderMalformed|IllegalLocationConstraintException)$/;

/** Unlike the library, it reads the variable of AWS's command too, and asks no metadata service. */
const configuredRegion = loadConfig<string>({
  environmentVariableSelector: (env) => env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
  configFileSelector: (profile) => profile.region,
  default: 'us-east-1',
});

type Refusal = S3ServiceException & { readonly Region?: string };

export interface S3Object {
  readonly address: string;
  readonly bucket: Bucket;
  /** How a request names it. */
  readonly request: { readonly Bucket: string; readonly Key: string };
}

export function versionOf(etag: string | undefined): string {
  return etag?.replaceAll('"', '') ?? '';
}

function statusOf(error: unknown): number | undefined {
  return (error as Partial<Refusal>).$metadata?.httpStatusCode;
}

function regionNamedBy(error: unknown): string | undefined {
  if (![301, 307, 400].includes(statusOf(error) ?? 0)) return undefined;
  const { $response, Region } = error as Refusal;
  const region = $response?.headers['x-amz-bucket-region'] ?? Region;
  return region && /^[\w-]+$/.test(region) ? region : undefined;
}

/** One bucket's requests, with retries and plain messages. */
export class Bucket {
  readonly client: S3Client;
  /** Set once S3 has said where the bucket is, so that one run can use buckets of several regions. */
  #region?: string;
  #isAnswered = false;

  constructor(
    readonly name: string,
    private readonly patience: Patience,
  ) {
    const hasOwnEndpoint = async (): Promise<boolean> =>
      (await this.client.config.serviceConfiguredEndpoint?.()) !== undefined;
    this.client = new S3Client({
      region: async () => this.#region ?? configuredRegion(),
      // Other makers' servers seldom have a host name for each bucket. One of the library's two types for this allows a function.
      forcePathStyle: hasOwnEndpoint as unknown as boolean,
      requestHandler: requestHandler(patience),
      maxAttempts: 1,
      expectContinueHeader: false,
      // The signature already covers the hash of a body, and not every server knows the newer checksums.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
    });
  }

  /** Makes a request until it succeeds, is refused for good, or has failed too often. */
  async ask<Answer>(address: string, signal: AbortSignal | undefined, request: () => Promise<Answer>): Promise<Answer> {
    for (let failures = 1, isRedirected = false; ; failures++) {
      const usedRegion = await this.client.config.region();
      try {
        const answer = await request();
        this.#isAnswered = true;
        return answer;
      } catch (error) {
        const region = regionNamedBy(error);
        if (region && region !== usedRegion && !isRedirected) {
          this.#region = region;
          isRedirected = true;
        } else {
          this.#isAnswered ||= statusOf(error) !== undefined;
          await this.wait(address, this.#explained(error, address), failures, signal);
        }
      }
    }
  }

  async stat({ address, request }: S3Object, signal?: AbortSignal): Promise<Entry | undefined> {
    try {
      const head = await this.ask(address, signal, () =>
        this.client.send(new HeadObjectCommand(request), { abortSignal: signal }),
      );
      const { ContentLength: size = 0, ETag, LastModified } = head;
      return { address, size, version: versionOf(ETag), modifiedAt: LastModified?.getTime() };
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw error;
    }
  }

  wait(address: string, error: unknown, failures: number, signal?: AbortSignal): Promise<void> {
    const progress = { failures, isAnswered: this.#isAnswered };
    return waitToRetry(address, error, progress, { signal, patience: this.patience });
  }

  /** The server's own text is never quoted, since it may repeat the key or the signature. */
  #explained(error: unknown, address: string): unknown {
    if (error instanceof DataError) return error;
    const refused = (cause: string): Error => new LocationError('refused', address, cause);
    const { name } = error as Error;
    const status = statusOf(error);
    if (/^(Credentials|Token)ProviderError$/.test(name)) {
      const why = /any providers/.test(messageOf(error)) ? '' : ` (${messageOf(error)})`;
      return refused(`no AWS credentials were found${why}. ${CREDENTIALS_ADVICE}`);
    }
    if (status === undefined)
      return error instanceof TypeError ? refused(`${messageOf(error)}. Check AWS_ENDPOINT_URL`) : error;
    const answer = `the server answered ${status}${/^(Unknown|UnknownError|Error|\d+)$/.test(name) ? '' : ` ${name}`}`;
    if (status === 501) return refused(answer);
    // A failure in the middle of a successful answer, and a body that came too slowly, pass too.
    if (isPassing(status) || status < 300 || /^(RequestTimeout|IncompleteBody)$/.test(name)) return new Busy(answer);
    if (name === 'NoSuchBucket') return refused(`there is no bucket "${this.name}"`);
    if (name === 'NoSuchKey' || name === 'NotFound') return missing(address);
    if (name === 'NoSuchUpload')
      return new LocationError('missing', address, 'another run ended its upload. Run again');
    if (status === 412) return changed(address);
    if (status === 301 || WRONG_REGION.test(name)) {
      const region = regionNamedBy(error);
      return refused(`the bucket is in another region. Set AWS_REGION to ${region ?? "the bucket's"}`);
    }
    if (/Expired|TokenRefresh/.test(name)) return refused(`the AWS credentials have expired (${name}). Renew them`);
    if (/^(InvalidAccessKeyId|SignatureDoesNotMatch|InvalidToken)$/.test(name)) {
      return refused(`the AWS credentials are wrong (${name}). ${CREDENTIALS_ADVICE}`);
    }
    if (name === 'RequestTimeTooSkewed') return refused(`${answer}. Set this machine's clock right`);
    if (status === 401 || status === 403)
      return refused(`access is denied (${answer}). ${CREDENTIALS_ADVICE}, and their rights`);
    return refused(answer);
  }
}
