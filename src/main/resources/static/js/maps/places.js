// Where a map's values lie: the cells of a grid if they fill one well enough, else points.

const LEAST_FILL = 0.2;

const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);

/** Longitudes turned so that their widest gap lies outside, and a map can cross 0° or 180°. */
function contiguous(lon) {
  const turn = (value, west) => value - 360 * Math.floor((value - west) / 360);
  const sorted = distinct(lon.map((value) => turn(value, -180)));
  let [west, widest] = [-180, 1.5 * (sorted[0] + 360 - sorted.at(-1))];
  sorted.forEach((value, i) => {
    if (value - sorted[i - 1] > widest) {
      [west, widest] = [(value + sorted[i - 1]) / 2, value - sorted[i - 1]];
    }
  });
  return lon.map((value) => turn(value, west));
}

/** Each centre's two edges, halfway to its neighbours. */
function edges(centres) {
  const at = (i) => centres[i] ?? (i < 0 ? 2 * centres[0] - centres[1] : 2 * centres.at(-1) - centres.at(-2));
  return new Map(centres.map((centre, i) => [centre, [(at(i - 1) + centre) / 2, (centre + at(i + 1)) / 2]]));
}

/** From one latitude and longitude for each value. `box` is null for points. */
export function places(lat, anyLon) {
  const lon = contiguous(anyLon);
  const [rows, columns] = [distinct(lat), distinct(lon)];
  const gridded =
    rows.length > 1 &&
    columns.length > 1 &&
    lat.length >= Math.min(9, rows.length * columns.length) &&
    lat.length >= LEAST_FILL * rows.length * columns.length;
  const [rowEdges, columnEdges] = [edges(rows), edges(columns)];
  const margin = 0.1 * Math.max(rows.at(-1) - rows[0], columns.at(-1) - columns[0]) || 1;
  const span = (centres, known) =>
    gridded
      ? [known.get(centres[0])[0], known.get(centres.at(-1))[1]]
      : [centres[0] - margin, centres.at(-1) + margin];
  const [[west, east], [south, north]] = [span(columns, columnEdges), span(rows, rowEdges)];
  // A degree of longitude is shorter by this than one of latitude.
  const squeeze = Math.max(0.2, Math.cos(((south + north) / 2) * (Math.PI / 180)));

  function least(cost) {
    let [best, lowest] = [-1, Infinity];
    for (let i = 0; i < lat.length; i++) {
      const value = cost(i);
      [best, lowest] = value < lowest ? [i, value] : [best, lowest];
    }
    return best;
  }

  return {
    lat,
    lon,
    bounds: { west, east, south, north },
    aspect: (squeeze * (east - west)) / (north - south),
    box: gridded ? (i) => [...columnEdges.get(lon[i]), ...rowEdges.get(lat[i])] : null,
    nearest: (x, y) => least((i) => (squeeze * (lon[i] - x)) ** 2 + (lat[i] - y) ** 2),
    /** The next place in the direction (dx, dy), or the same one at the edge. */
    beside(from, dx, dy) {
      const next = least((i) => {
        const [x, y] = [squeeze * (lon[i] - lon[from]), lat[i] - lat[from]];
        const ahead = x * dx + y * dy;
        return ahead > 0 ? ahead + 3 * Math.abs(x * dy + y * dx) : Infinity;
      });
      return next < 0 ? from : next;
    },
  };
}
