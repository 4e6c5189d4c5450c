// Colour scales for maps. The colours are ColorBrewer's, of those safe for colour blindness.
import { h } from '../widgets/dom.js';
import { number } from '../widgets/format.js';

const YELLOW_BROWN = [
  '#ffffe5',
  '#fff7bc',
  '#fee391',
  '#fec44f',
  '#fe9929',
  '#ec7014',
  '#cc4c02',
  '#993404',
  '#662506',
];
const BLUE_RED = [
  '#2166ac',
  '#4393c3',
  '#92c5de',
  '#d1e5f0',
  '#f7f7f7',
  '#fddbc7',
  '#f4a582',
  '#d6604d',
  '#b2182b',
];
const GREEN_BLUE = [
  '#f7fcf0',
  '#e0f3db',
  '#ccebc5',
  '#a8ddb5',
  '#7bccc4',
  '#4eb3d3',
  '#2b8cbe',
  '#0868ac',
  '#084081',
];
const SHADES = 128;
/** So that a few hot spots do not leave the rest of a map blank. */
const CLIPPED_SHARE = 0.005;

function shades(stops) {
  const channel = (stop, k) => parseInt(stops[stop].slice(1 + 2 * k, 3 + 2 * k), 16);
  return Array.from({ length: SHADES + 1 }, (_, i) => {
    const position = (i / SHADES) * (stops.length - 1);
    const below = Math.min(stops.length - 2, Math.floor(position));
    const mix = (k) =>
      Math.round(channel(below, k) + (position - below) * (channel(below + 1, k) - channel(below, k)));
    return `rgb(${mix(0)} ${mix(1)} ${mix(2)})`;
  });
}

function scale(stops, sorted, low, high) {
  const colours = shades(stops);
  const top = high > low ? high : low + (Math.abs(low) || 1);
  const ticks = [low, (low + top) / 2, top].map((value) => number(value, 3));
  return {
    colour: (value) => colours[Math.round(SHADES * Math.max(0, Math.min(1, (value - low) / (top - low))))],
    bar: (units) =>
      h(
        'div',
        { class: 'colour-bar' },
        h('i', { style: `background: linear-gradient(to right, ${stops})` }),
        h('span', {}, sorted[0] < low && '≤ ', ticks[0]),
        h('span', {}, ticks[1]),
        h('span', {}, sorted.at(-1) > top && '≥ ', ticks[2]),
        h('span', { class: 'units' }, units),
      ),
  };
}

const ascending = (...fields) => Float64Array.from(fields.flat().filter(Number.isFinite)).sort();

/** The size that nearly all of the values other than zero stay under, to two digits. */
export function reach(values) {
  const sizes = ascending(values.filter(Boolean).map(Math.abs));
  return Number((sizes[Math.ceil((1 - CLIPPED_SHARE) * (sizes.length - 1))] ?? 0).toPrecision(2));
}

export function divergingScale(values) {
  const extent = reach(values) || 1;
  return scale(BLUE_RED, ascending(values), -extent, extent);
}

/** One scale for all `fields`: about zero if there are large sinks, from zero if `fromZero`. */
export function amountScale(fields, fromZero) {
  const values = fields.flat();
  const sorted = ascending(values);
  if (sorted[0] < -0.2 * reach(values)) {
    return divergingScale(values);
  }
  return fromZero
    ? scale(YELLOW_BROWN, sorted, 0, reach(values))
    : scale(YELLOW_BROWN, sorted, sorted[0], sorted.at(-1));
}

export function percentScale(values) {
  const sorted = ascending(values);
  return scale(GREEN_BLUE, sorted, 0, Math.min(100, 10 * Math.ceil((sorted.at(-1) ?? 100) / 10)));
}
