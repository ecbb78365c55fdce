export interface Detection {
  /** An index into the detector's labels, or -1 if the text gives it nothing to go on. */
  readonly label: number;
  readonly probability: number;
}

export const UNDETECTED: Detection = { label: -1, probability: 0 };

export interface Detector {
  readonly labels: readonly string[];
  /** The likeliest language of some UTF-8 text. */
  detect(bytes: Uint8Array, start: number, end: number): Detection;
}
