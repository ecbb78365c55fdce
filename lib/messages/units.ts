const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];
const FLOP_UNITS = ['', 'k', 'M', 'G', 'T', 'P', 'E', 'Z', 'Y'];

/** A value in the largest unit that it fills. Each unit is 1,000 of the one before. */
export function inLargestUnit(value: number, units: readonly string[]): { amount: number; unit: string } {
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, value)) / 3));
  return { amount: value / 1000 ** power, unit: units[power] };
}

export function formatBytes(bytes: number): string {
  const { amount, unit } = inLargestUnit(bytes, BYTE_UNITS);
  return `${amount.toFixed(unit !== 'B' && amount < 100 ? 1 : 0)} ${unit}`;
}

/** The bytes in an amount such as `4GB`, `2.5 mb` or `3 Go`. A GB is 10⁹ bytes. */
export function parseBytes(text: string): number | undefined {
  const [, amount, prefix] = /^(\d+(?:\.\d+)?)\s*([kmgt]?)[bo]?$/.exec(text.trim().toLowerCase()) ?? [];
  return amount === undefined
    ? undefined
    : Math.round(Number(amount) * 1000 ** ['', 'k', 'm', 'g', 't'].indexOf(prefix));
}

/** Groups thousands. `toLocaleString` would cost every command the time to load its tables. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function formatDuration(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

export function formatFlops(flops: number): string {
  const { amount, unit } = inLargestUnit(flops, FLOP_UNITS);
  return `${Number(amount.toPrecision(2))} ${unit}FLOP`;
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}
