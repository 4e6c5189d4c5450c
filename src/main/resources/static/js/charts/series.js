// Dots, lines and bands along an axis that zooms. Each view is drawn from the full data.
import { button, h } from '../widgets/dom.js';
import { number, utc } from '../widgets/format.js';
import { COLOURS, chart, onKeys, padded, tooltip, valueAxis } from './chart.js';
import { cloud, extremes, lowerBound, medianStep, outline, runs, stretches } from './downsample.js';

const GRID = { left: 80, right: 16, top: 10, bottom: 46 };
const PIXELS_PER_RUN = 2;
/** A line is broken where this many usual steps have no data. */
const GAP_STEPS = 6;
const DAY = 86_400_000;

/** The share of a band's edge that may lie outside the axis, so that one wide row flattens nothing. */
const CLIPPED_SHARE = 0.003;

function timeLabels(span) {
  const day = '{d} {MMM}';
  const ofMonths = span > 150 * DAY;
  return {
    year: ofMonths ? '{yyyy}' : day,
    month: ofMonths ? '{MMM}' : day,
    day,
    hour: '{HH}:{mm}',
    minute: '{HH}:{mm}',
  };
}

function heightRange(shown, bands, curves) {
  const sorted = (y) =>
    Float64Array.from(
      shown.flatMap((run) => extremes(y, run)),
      (i) => y[i],
    ).sort();
  const inner = (values, share) => values[Math.round(share * (values.length - 1))];
  const ends = [
    ...curves.map(({ y }) => sorted(y)).flatMap((values) => [values[0], values.at(-1)]),
    ...bands.flatMap(({ lower, upper }) => [
      inner(sorted(lower), CLIPPED_SHARE),
      inner(sorted(upper), 1 - CLIPPED_SHARE),
    ]),
  ].filter(Number.isFinite);
  return padded(Math.min(...ends), Math.max(...ends));
}

function bandSeries(x, groups, { lower, upper, colour, opacity }, step) {
  const polygons = groups.map((group) => {
    const edges = group
      .map((run) => [
        (x[run[0]] + x[run[1] - 1]) / 2,
        lower[extremes(lower, run)[0]],
        upper[extremes(upper, run)[1]],
      ])
      .filter((edge) => edge.every(Number.isFinite));
    // A lone row would have no width.
    return edges.length === 1
      ? [-step / 3, step / 3].map((shift) => edges[0].with(0, edges[0][0] + shift))
      : edges;
  });
  const heights = polygons.flat().flatMap(([, low, high]) => [low, high]);
  const renderItem = (_, api) => ({
    type: 'group',
    children: polygons.map((edges) => ({
      type: 'polygon',
      shape: {
        points: [
          ...edges.map(([at, low]) => [at, low]),
          ...edges.toReversed().map(([at, , high]) => [at, high]),
        ].map((point) => api.coord(point)),
      },
      style: { fill: colour, opacity },
    })),
  });
  const data = heights.length > 0 ? [[x[groups[0][0][0]], Math.min(...heights), Math.max(...heights)]] : [];
  return { type: 'custom', renderItem, data, encode: { x: 0, y: [1, 2] }, clip: true, silent: true, z: 1 };
}

function pointsOf(x, group, y, pick) {
  return group.flatMap((run) => pick(y, run)).map((i) => [x[i], y[i]]);
}

function lineSeries(x, groups, { y, colour, dashed }) {
  const lone = (point) => ({ value: point, symbol: 'rect', symbolSize: [7, 2] });
  const data = groups.flatMap((group) => {
    const points = pointsOf(x, group, y, outline);
    return [...(points.length === 1 ? points.map(lone) : points), [x[group.at(-1)[0]], null]];
  });
  const lineStyle = { width: dashed ? 1.1 : 1.5, type: dashed ? [4, 2] : 'solid' };
  return { type: 'line', data, color: colour, symbol: 'none', lineStyle, silent: true, z: 3 };
}

function dotSeries(x, groups, { y, colour, hollow }) {
  const data = pointsOf(x, groups.flat(), y, cloud);
  const symbolSize = (data.length > 400 ? 2.5 : 4.5) + (hollow ? 1.5 : 0);
  const itemStyle = {
    color: hollow ? '#fff' : colour,
    borderColor: colour,
    borderWidth: hollow ? 1 : 0,
    opacity: 0.85,
  };
  return { type: 'scatter', data, symbolSize, itemStyle, silent: true, z: data.length > 1500 ? 2 : 4 };
}

/**
 * `x` is an ascending Float64Array, of times if `timed`. `bands` have `lower` and `upper`, `lines`
 * and `dots` have `y`, and `describe` gives the tooltip of a position.
 */
export function seriesChart({ heading, x, timed, xName, yName, bands, lines, dots, describe }) {
  const step = medianStep(x);
  const whole = [x[0] - step / 2, x.at(-1) + step / 2];
  let [from, to] = whole;

  function option(width) {
    const most = Math.ceil((width - GRID.left - GRID.right) / PIXELS_PER_RUN);
    const gap = Math.max(GAP_STEPS * step, (2 * (to - from)) / most);
    const shown = runs(x, from, to, most);
    const groups = stretches(x, shown, gap);
    const label = timed ? timeLabels(to - from) : (value) => (Number.isInteger(value) ? number(value) : '');
    const span =
      timed &&
      [Math.max(from, x[0]), Math.min(to, x.at(-1))]
        .map((time) => utc(time).slice(0, to - from > 3 * DAY ? 10 : 16))
        .join(' to ');
    return {
      grid: GRID,
      xAxis: valueAxis(timed ? `${xName}, ${span}` : xName, {
        type: timed ? 'time' : 'value',
        min: from,
        max: to,
        minInterval: 1,
        splitNumber: Math.max(2, Math.round(width / 130)),
        axisLabel: { formatter: label },
        axisLine: { show: true, onZero: false, lineStyle: { color: COLOURS.rule } },
        splitLine: { show: false },
      }),
      yAxis: valueAxis(yName, {
        nameGap: GRID.left - 16,
        splitNumber: 4,
        ...heightRange(shown, bands, [...lines, ...dots]),
      }),
      tooltip: tooltip('axis', ([hit]) => describe(Math.min(x.length - 1, lowerBound(x, hit.axisValue)))),
      series: [
        ...bands.map((band) => ({ ...bandSeries(x, groups, band, step), tooltip: { show: false } })),
        ...lines.map((line) => lineSeries(x, groups, line)),
        ...dots.map((dot) => dotSeries(x, groups, dot)),
      ],
    };
  }

  function look(centre, width) {
    const span = Math.min(whole[1] - whole[0], Math.max(4 * step, width));
    from = Math.max(whole[0], Math.min(whole[1] - span, centre - span / 2));
    to = from + span;
    plot.redraw();
  }
  const zoom = (factor) => () => look((from + to) / 2, factor * (to - from));
  const pan = (share) => () => look((from + to) / 2 + share * (to - from), to - from);

  function listen(echarts) {
    let pressed = null;
    const at = (event) => echarts.convertFromPixel({ xAxisIndex: 0 }, event.offsetX);
    echarts.getZr().on('mousedown', (event) => (pressed = event));
    echarts.getZr().on('mouseup', (event) => {
      if (pressed && Math.abs(event.offsetX - pressed.offsetX) > 5) {
        look((at(pressed) + at(event)) / 2, Math.abs(at(event) - at(pressed)));
      }
      pressed = null;
    });
  }

  const plot = chart({ class: 'series', 'aria-label': `${heading}: ${yName} by ${xName}` }, option, listen);
  const moves = [
    ['←', 'Earlier', pan(-0.4)],
    ['→', 'Later', pan(0.4)],
    ['+', 'Zoom in', zoom(0.5)],
    ['−', 'Zoom out', zoom(2)],
    ['All', 'Show all', zoom(Infinity)],
  ];
  const onkeydown = onKeys({
    ArrowLeft: pan(-0.4),
    ArrowRight: pan(0.4),
    '+': zoom(0.5),
    '=': zoom(0.5),
    '-': zoom(2),
  });
  const buttons = moves.map(([text, name, move]) =>
    button(text, move, { title: name, 'aria-label': `${name}: ${heading}` }),
  );
  return { plot, controls: h('div', { class: 'moves', role: 'group', onkeydown }, buttons) };
}
