/** One row of the table. */
export interface Check {
  readonly name: string;
  /** It gives what it measured, and throws if that is wrong. */
  run(): Promise<string>;
}

/** Thrown by a check that this machine has no means for, such as a second GPU. */
export class NotApplicable extends Error {}

export interface Machine {
  readonly device: 'cpu' | 'cuda' | 'mps';
  readonly python: string;
  readonly gpus: number;
}
