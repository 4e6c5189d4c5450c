// Several maps of the same places, which share a view and a cursor.
import { COLOURS, chart, onKeys, valueAxis } from '../charts/chart.js';
import { button, fill, h } from '../widgets/dom.js';
import { number } from '../widgets/format.js';
import { paint } from './paint.js';

const MARGIN = { left: 52, right: 10, top: 4, bottom: 42 };
const MOST_ZOOM = 64;
const MOST_NAMED_SITES = 30;
const HINT = 'Point at a map, or move with the arrow keys, to read its values. + and − zoom.';

const wrapped = (lon) => lon - 360 * Math.round(lon / 360);

function degreeAxis(name, min, max, nameGap, format) {
  const axisLabel = { formatter: (value) => number(format(value), 6) };
  return valueAxis(name, { min, max, nameGap, splitNumber: 4, axisLabel, splitLine: { show: false } });
}

function siteSeries(sites, { west }) {
  return {
    type: 'scatter',
    data: sites.map(({ lat, lon }) => [lon - 360 * Math.floor((lon - west) / 360), lat]),
    symbol: 'triangle',
    symbolSize: 10,
    itemStyle: { color: COLOURS.ink, borderColor: '#fff', opacity: 1 },
    label: {
      show: sites.length <= MOST_NAMED_SITES,
      position: 'top',
      distance: 2,
      formatter: ({ dataIndex }) => sites[dataIndex].name,
      fontSize: 11,
      color: COLOURS.ink,
      textBorderColor: '#fff',
      textBorderWidth: 2.5,
    },
    labelLayout: { hideOverlap: true },
    silent: true,
    z: 3,
  };
}

/** Each layer has a `name`, `units`, a `scale`, and `values`: one for each of the `places`. */
export function atlas(places, layers, sites, borders) {
  const { bounds } = places;
  const readout = h('p', { class: 'note readout', role: 'status' }, HINT);
  let view = bounds;
  let zoom = 1;
  let cursor = places.nearest((bounds.west + bounds.east) / 2, (bounds.south + bounds.north) / 2);

  function option(layer, fullWidth, fullHeight) {
    const room = fullWidth - MARGIN.left - MARGIN.right;
    const height = Math.min(fullHeight - MARGIN.top - MARGIN.bottom, room / places.aspect);
    const width = height * places.aspect;
    const image = paint({ places, ...layer }, borders, view, width, height);
    const grid = { left: MARGIN.left + (room - width) / 2, top: MARGIN.top, width, height };
    const renderItem = () => ({ type: 'image', style: { image, x: grid.left, y: grid.top, width, height } });
    return {
      grid,
      xAxis: degreeAxis('Longitude (°E)', view.west, view.east, 24, wrapped),
      yAxis: degreeAxis('Latitude (°N)', view.south, view.north, 34, (lat) => lat),
      series: [
        { type: 'custom', renderItem, data: [[view.west, view.south]], silent: true },
        siteSeries(sites, bounds),
        {
          id: 'cursor',
          type: 'scatter',
          symbolSize: 13,
          itemStyle: { color: 'transparent', borderColor: COLOURS.ink, borderWidth: 2, opacity: 1 },
          silent: true,
          z: 4,
        },
      ],
    };
  }

  function point(place) {
    cursor = place;
    const [lat, lon] = [places.lat[place], places.lon[place]];
    const values = layers.map(({ name, values, units }) => `${name} ${number(values[place])} ${units}`);
    fill(readout, [`${number(lat, 5)}°N, ${number(wrapped(lon), 5)}°E`, ...values].join(' · '));
    plots.forEach((plot) => plot.echarts?.setOption({ series: [{ id: 'cursor', data: [[lon, lat]] }] }));
  }

  function look(factor) {
    zoom = Math.max(1, Math.min(MOST_ZOOM, zoom * factor));
    const around = (centre, low, high) => {
      const size = (high - low) / zoom;
      const start = Math.max(low, Math.min(high - size, centre - size / 2));
      return [start, start + size];
    };
    const [west, east] = around(places.lon[cursor], bounds.west, bounds.east);
    const [south, north] = around(places.lat[cursor], bounds.south, bounds.north);
    view = { west, east, south, north };
    plots.forEach((plot) => plot.redraw());
  }

  const step = (dx, dy) => () => {
    point(places.beside(cursor, dx, dy));
    const [lat, lon] = [places.lat[cursor], places.lon[cursor]];
    if (lon < view.west || lon > view.east || lat < view.south || lat > view.north) {
      look(1);
    }
  };
  const onkeydown = onKeys({
    ArrowLeft: step(-1, 0),
    ArrowRight: step(1, 0),
    ArrowUp: step(0, 1),
    ArrowDown: step(0, -1),
    '+': () => look(2),
    '=': () => look(2),
    '-': () => look(0.5),
  });

  function listen(echarts) {
    echarts.getZr().on('mousemove', ({ offsetX, offsetY }) => {
      if (echarts.containPixel('grid', [offsetX, offsetY])) {
        point(places.nearest(...echarts.convertFromPixel('grid', [offsetX, offsetY])));
      }
    });
    echarts.getZr().on('dblclick', () => look(2));
  }

  const upright = layers.length === 3 || places.aspect < 1;
  const shape = `--aspect: ${Math.max(0.75, Math.min(2.5, places.aspect))}; --columns: ${upright ? layers.length : 2}`;
  const plots = layers.map((layer) =>
    chart(
      {
        class: 'map',
        role: 'application',
        tabindex: 0,
        'aria-label': `Map: ${layer.name}. ${HINT}`,
        onkeydown,
      },
      (width, height) => option(layer, width, height),
      listen,
    ),
  );
  const figure = (layer, i) =>
    h('figure', {}, h('figcaption', {}, layer.name), plots[i], layer.scale.bar(layer.units));
  const moves = h(
    'div',
    { class: 'moves' },
    button('+', () => look(2), { 'aria-label': 'Zoom the maps in' }),
    button('−', () => look(0.5), { 'aria-label': 'Zoom the maps out' }),
    button('All', () => look(0), { 'aria-label': 'Show all of the maps' }),
  );
  return [
    h('div', { class: 'caption' }, readout, moves),
    h('div', { class: 'maps', style: shape }, layers.map(figure)),
  ];
}
