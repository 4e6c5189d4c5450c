import { json } from '../server/api.js';

let lines;

/** Coasts and borders as lines of [lon, lat]: the arcs of a TopoJSON file, which are delta-coded. */
export async function borders() {
  if (!lines) {
    const { arcs, transform } = await json('borders/countries-50m.json');
    const { scale, translate } = transform;
    lines = arcs.map((arc) => {
      let [x, y] = [0, 0];
      return arc.map(([dx, dy]) => [
        (x += dx) * scale[0] + translate[0],
        (y += dy) * scale[1] + translate[1],
      ]);
    });
  }
  return lines;
}
