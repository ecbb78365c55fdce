import type { Precision } from '../graph/program.js';

/** The makers' figures, in TFLOP/s, for dense products. The first pattern that matches a device's name counts. */
const PEAKS: readonly (readonly [RegExp, Partial<Record<Precision, number>>])[] = [
  [/\bH[12]00 NVL/, { bf16: 835, fp32: 60 }],
  [/\bH100 PCIe/, { bf16: 756, fp32: 51 }],
  [/\bG?H[12]00\b/, { bf16: 989, fp32: 67 }],
  [/\bA100\b/, { bf16: 312, fp32: 19.5 }],
  [/\bL40S\b/, { bf16: 362, fp32: 91.6 }],
  [/\bA40\b/, { bf16: 150, fp32: 37.4 }],
  [/\bA10\b/, { bf16: 125, fp32: 31.2 }],
  [/\bL4\b/, { bf16: 121, fp32: 30.3 }],
  [/\bRTX 4090$/, { bf16: 165, fp32: 82.6 }],
  [/\bRTX 3090$/, { bf16: 71, fp32: 35.6 }],
  [/\bV100-SXM/, { fp32: 15.7 }],
  [/\bT4\b/, { fp32: 8.1 }],
];

/** In operations a second. It is unknown for a CPU, for a slice of a GPU, and for a GPU that is not in the table. */
export function peakFlops(device: string | undefined, precision: Precision): number | undefined {
  if (device === undefined || device.includes('MIG')) return undefined;
  const peak = PEAKS.find(([pattern]) => pattern.test(device))?.[1][precision];
  return peak && peak * 1e12;
}
