const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];
const FLOP_UNITS = ['', 'k', 'M', 'G', 'T', 'P', 'E', 'Z', 'Y'];

export function formatBytes(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const amount = bytes / 1000 ** power;
  return `${amount.toFixed(power > 0 && amount < 100 ? 1 : 0)} ${BYTE_UNITS[power]}`;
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
  const power = Math.min(FLOP_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, flops)) / 3));
  return `${Number((flops / 1000 ** power).toPrecision(2))} ${FLOP_UNITS[power]}FLOP`;
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}
