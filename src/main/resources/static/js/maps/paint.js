// Paints a map's inside as one picture, since a chart with a shape for each cell would crawl.
import { COLOURS } from '../charts/chart.js';

const NO_VALUE = '#eef1f4';

function paintValues(pen, { places, values, scale }, x, y) {
  values.forEach((value, i) => {
    if (!Number.isFinite(value)) {
      return;
    }
    pen.fillStyle = scale.colour(value);
    if (places.box) {
      // Whole pixels, or seams would show between the cells.
      const [west, east, south, north] = places.box(i);
      const [left, top] = [Math.round(x(west)), Math.round(y(north))];
      pen.fillRect(
        left,
        top,
        Math.max(1, Math.round(x(east)) - left),
        Math.max(1, Math.round(y(south)) - top),
      );
    } else {
      pen.beginPath();
      pen.arc(
        x(places.lon[i]),
        y(places.lat[i]),
        devicePixelRatio * (values.length > 300 ? 3 : 6),
        0,
        2 * Math.PI,
      );
      pen.fill();
      pen.stroke();
    }
  });
}

function paintBorders(pen, borders, { west, east }, x, y) {
  pen.beginPath();
  for (const shift of [-360, 0, 360].filter((turn) => turn - 180 < east && turn + 180 > west)) {
    for (const line of borders) {
      line.forEach(([lon, lat], i) => {
        const joined = i > 0 && Math.abs(lon - line[i - 1][0]) < 180;
        pen[joined ? 'lineTo' : 'moveTo'](x(lon + shift), y(lat));
      });
    }
  }
  // A pale edge keeps them visible on dark cells.
  for (const [colour, width] of [
    ['#ffffff50', 2],
    [`${COLOURS.ink}d0`, 0.7],
  ]) {
    pen.strokeStyle = colour;
    pen.lineWidth = width * devicePixelRatio;
    pen.stroke();
  }
}

export function paint(layer, borders, view, width, height) {
  const canvas = document.createElement('canvas');
  canvas.width = Math.ceil(width * devicePixelRatio);
  canvas.height = Math.ceil(height * devicePixelRatio);
  const x = (lon) => ((lon - view.west) / (view.east - view.west)) * canvas.width;
  const y = (lat) => ((view.north - lat) / (view.north - view.south)) * canvas.height;
  const pen = canvas.getContext('2d');
  pen.fillStyle = NO_VALUE;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.lineJoin = 'round';
  paintValues(pen, layer, x, y);
  paintBorders(pen, borders, view, x, y);
  return canvas;
}
