/** Exact text for the values that a double or a `Date` would round. `digits` is the number after the point. */

export function timestampText(ticks: bigint, digits: number, isUtc = true): string {
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((ticks % perSecond) + perSecond) % perSecond;
  const date = new Date(Number((ticks - fraction) / perSecond) * 1000);
  if (Number.isNaN(date.getTime())) return String(ticks);
  const decimals = digits > 0 ? `.${String(fraction).padStart(digits, '0')}` : '';
  return date.toISOString().replace(/\.000Z$/, `${decimals}${isUtc ? 'Z' : ''}`);
}

export function dateText(days: number): string {
  return timestampText(BigInt(days) * 86_400n, 0).replace(/T.*/, '');
}

export function timeText(ticks: bigint, digits: number): string {
  return timestampText(ticks, digits, false).replace(/.*T/, '');
}

export function decimalText(units: bigint, scale: number): string {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
  return `${units < 0n ? '-' : ''}${scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`;
}
