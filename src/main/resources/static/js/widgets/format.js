// Numbers and times as text. Values run from 1e-12 to 1e12, and a missing one is null or NaN.

const MISSING = '–';
const decade = (value) => Math.floor(Math.log10(Math.abs(value)));
const typeset = (text) => text.replaceAll('-', '−').replace('e+', 'e');
const isPlain = (value) => value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e7);

export const exists = Number.isFinite;

export const count = (value) => value.toLocaleString('en');

export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

export const fixed = (value, decimals) =>
  exists(value)
    ? typeset(
        value.toLocaleString('en', {
          minimumFractionDigits: decimals,
          maximumFractionDigits: decimals,
          signDisplay: 'negative',
        }),
      )
    : MISSING;

/** At most `digits` significant digits, though a whole number keeps all of its own. */
export function number(value, digits = 3) {
  if (!exists(value)) {
    return MISSING;
  }
  if (!isPlain(value)) {
    return typeset(Number(value.toPrecision(digits)).toExponential());
  }
  const maximumSignificantDigits = Math.max(digits, decade(value) + 1);
  return typeset(value.toLocaleString('en', { maximumSignificantDigits, signDisplay: 'negative' }));
}

/** To the second significant digit of `sd`, which is all that the uncertainty supports. */
export function measured(value, sd) {
  if (!exists(value) || !(sd > 0)) {
    return number(value, 6);
  }
  const last = decade(sd) - 1;
  if (last >= -8 && isPlain(Math.max(Math.abs(value), sd))) {
    return fixed(value, Math.max(0, -last));
  }
  return value === 0 ? '0' : typeset(value.toExponential(Math.min(15, Math.max(0, decade(value) - last))));
}

export const plusMinus = (mean, sd) =>
  [exists(mean) && measured(mean, sd), exists(sd) && `± ${measured(sd, sd)}`].filter(Boolean).join(' ') ||
  MISSING;

export const interval = (lower, upper, sd) =>
  exists(lower) && exists(upper) ? `${measured(lower, sd)} to ${measured(upper, sd)}` : MISSING;

export const percent = (share) => (exists(share) ? `${fixed(100 * share, 0)}%` : MISSING);

export const signed = (value, format) => (value > 0 ? '+' : '') + format(value);

export const withUnits = (text, units) => `${text} (${units ?? 'no units given'})`;

export const utc = (time) => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export const localTime = (time) =>
  new Date(time).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

export function duration(seconds) {
  if (seconds < 100) {
    return `${number(seconds, 2)} s`;
  }
  return seconds < 6000 ? `${number(seconds / 60, 2)} min` : `${number(seconds / 3600, 2)} h`;
}

/** The unit among `names`, each 1,000 times the one before, in which `size` is 10 to 10,000. */
export function prefixed(size, names, own) {
  const steps = size > 0 ? Math.floor(decade(size / 10) / 3) : 0;
  const chosen = Math.min(names.length - 1, Math.max(0, names.indexOf(own) + steps));
  return { units: names[chosen], factor: 1000 ** (names.indexOf(own) - chosen) };
}
