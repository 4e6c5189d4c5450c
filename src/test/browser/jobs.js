// Jobs for the tests.

/** Readings 3 and 5 of x, each with sd 1, and a prior of `mean` ± 1; the total is 10 x. */
export const twoReadings = (name, mean = 1) => ({
  name,
  sensitivity: { x: [[1], [1]] },
  observations: { values: [3, 5], sd: 1 },
  priors: { x: { distribution: 'normal', mean, sd: 1 } },
  totals: { all: { weights: { x: 10 }, units: 'Gg/yr' } },
});

/** Takes minutes to reach its target. */
export const laborious = (name, sampling) => ({
  name,
  sensitivity: { x: 1 },
  observations: { values: Array.from({ length: 20_000 }, (_, i) => 2 + (i % 3)), sd: 1, degreesOfFreedom: 4 },
  priors: { x: { distribution: 'lognormal', mean: 1, sd: 1 } },
  sampling: { seed: 1, targetEss: 500_000, maxSeconds: 1e6, ...sampling },
});

/** Site A reads 3 and site B reads 5, both precisely, so the total is 50 without A. */
export const disagreeing = {
  ...twoReadings('Disagreeing'),
  observations: { values: [3, 5], sd: 0.1, site: ['A', 'B'] },
  priors: { x: { distribution: 'uniform', lower: 0, upper: 10 } },
  sampling: { seed: 1 },
};

/** Sites A and B would each read x with sd 1, and its prior sd is 1. B is only a candidate. */
export const design = {
  ...twoReadings('Design'),
  observations: { sd: 1, site: ['A', 'B'], use: [true, false], units: 'ppb' },
};

/** Two days of a 3 × 4 grid. One precise reading moves the last cell on the second day to 3. */
export function withCoordinates() {
  const cells = Array.from({ length: 12 }, (_, i) => i);
  const space = {
    kernel: 'exponential',
    length: 1,
    lat: cells.map((i) => 50 + Math.floor(i / 4)),
    lon: cells.map((i) => 178 + (i % 4)),
  };
  return {
    sensitivity: { flux: [Array.from({ length: 24 }, (_, i) => Number(i === 23))] },
    observations: { values: [3], sd: 1e-4 },
    priors: {
      flux: { distribution: 'normal', mean: 1, sd: 1, units: 'g/s', correlation: [{ identity: 2 }, space] },
    },
  };
}

/** Two sectors with one element for each of two months, and a prior flux that tells which. */
export function withSectors() {
  const months = { start: ['2024-01-01', '2024-02-01'], end: ['2024-02-01', '2024-03-01'] };
  const map = (value) => Array.from({ length: 2 }, () => [value, value]);
  const field = (sector, flux) => ({
    sector,
    priorFlux: [map(flux), map(2 * flux)],
    basis: [map(0), map(1)],
    ...months,
  });
  const prior = { distribution: 'normal', mean: 1, sd: 1 };
  return {
    sensitivity: { farms: [[1, 1]], mines: [[1, 1]] },
    observations: { values: [4], sd: 1 },
    priors: { farms: prior, mines: prior },
    grid: {
      lat: [51, 50],
      lon: [4, 5],
      fields: { farms: field('Farms', 1e-8), mines: field('Mines', 3e-8) },
    },
  };
}

/** Hourly values near 10 at one site, but for one of 99. */
export function long(rows) {
  const column = (value) => Array.from({ length: rows }, (_, i) => value(i));
  return {
    ...twoReadings('Long'),
    sensitivity: { x: column((i) => [10 + Math.sin(i / 900)]) },
    observations: {
      values: column((i) => (i === 54_321 ? 99 : 10 + Math.sin(i / 900) + Math.sin(i * i))),
      sd: 1,
      time: column((i) => new Date(Date.UTC(2010, 0, 1, i)).toISOString()),
      units: 'ppb',
    },
  };
}

/** Has `text` wherever a user can put a name. */
export const named = (text) => ({
  name: text,
  sensitivity: {
    x: [
      [1, 0],
      [1, 1],
      [0, 1],
      [2, 1],
    ],
  },
  observations: { values: [1, 2, 1, 3], sd: 1, site: [text, text, '__proto__', '__proto__'], units: text },
  priors: { x: { distribution: 'normal', mean: 1, sd: 1, labels: [text, 'constructor'], units: text } },
  totals: { all: { weights: { x: [[1, 1]] }, labels: [text], units: text } },
});
