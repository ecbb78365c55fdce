/** Where a model runs. Each setting changes at most the last digits of a result, and none matters to a checkpoint. */

export const RUNTIMES = ['tensorflow', 'pytorch'] as const;
export const DEVICES = ['auto', 'cpu', 'cuda', 'mps'] as const;

export interface RuntimeOptions {
  readonly runtime?: (typeof RUNTIMES)[number];
  readonly device?: (typeof DEVICES)[number];
  /** On each node. */
  readonly devices?: number;
  readonly compile?: boolean;
}

export const DEFAULT_OPTIONS = { runtime: 'tensorflow', device: 'auto', devices: 1, compile: false } as const;

/** Takes these options out of a stage's parameters. It holds only what differs from the defaults, as keys do. */
export function splitRuntimeOptions<Params extends RuntimeOptions>(
  params: Params,
): [options: RuntimeOptions | undefined, rest: Omit<Params, keyof RuntimeOptions>] {
  const { runtime, device, devices, compile, ...rest } = params;
  const chosen = Object.entries({ runtime, device, devices, compile }).filter(
    ([name, value]) => value !== undefined && value !== DEFAULT_OPTIONS[name as keyof RuntimeOptions],
  );
  return [chosen.length > 0 ? Object.fromEntries(chosen) : undefined, rest];
}

/** The first setting that the chosen runtime cannot honour. */
export function settingNeedingPyTorch({ runtime, device, devices = 1, compile }: RuntimeOptions): string | undefined {
  if (runtime === 'pytorch') return undefined;
  if (device === 'mps') return 'device';
  if (devices > 1) return 'devices';
  return compile ? 'compile' : undefined;
}
