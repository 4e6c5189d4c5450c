// Maps of the job's grid, and of each variable whose prior gives its elements coordinates.
import { atlas } from '../maps/atlas.js';
import { borders } from '../maps/borders.js';
import { places } from '../maps/places.js';
import { amountScale, divergingScale, percentScale, reach } from '../maps/scales.js';
import { card, fill, h, menu } from '../widgets/dom.js';
import { prefixed, utc } from '../widgets/format.js';
import { later } from '../widgets/later.js';

const FLUX_UNITS = ['a', 'f', 'p', 'n', 'µ', 'm', ''].map((prefix) => `${prefix}mol m⁻² s⁻¹`);

const scaled = (values, factor) => values.map((value) => factor * (value ?? NaN));

/** `field` has a prior, a posterior, their sd and its reduction. A design has no change to show. */
function layersOf(field, { noun, units, factor, fromZero }, design) {
  const [prior, posterior, sd] = [field.prior, field.posterior, field.sd].map((values) =>
    scaled(values, factor),
  );
  const change = posterior.map((value, i) => value - prior[i]);
  const reduction = scaled(field.reduction, 100);
  const amounts = amountScale([prior, posterior], fromZero);
  const varies = prior.some((value) => Number.isFinite(value) && value !== prior[0]);
  return [
    varies && { name: `Prior ${noun}`, units, values: prior, scale: amounts },
    !design && { name: `Posterior ${noun}`, units, values: posterior, scale: amounts },
    design && { name: 'Posterior sd', units, values: sd, scale: amountScale([sd], fromZero) },
    !design && { name: 'Change from the prior', units, values: change, scale: divergingScale(change) },
    { name: 'Uncertainty reduction', units: '%', values: reduction, scale: percentScale(reduction) },
  ].filter(Boolean);
}

async function gridMaps({ server, outline }) {
  const [first, lines] = await Promise.all([server.json('maps'), borders()]);
  const cells = places(
    first.lat.flatMap((lat) => first.lon.map(() => lat)),
    first.lat.flatMap(() => first.lon),
  );

  function draw({ prior, posterior, posteriorSd, uncertaintyReduction }) {
    const field = {
      prior: prior.flat(),
      posterior: posterior.flat(),
      sd: posteriorSd.flat(),
      reduction: uncertaintyReduction.flat(),
    };
    const units = prefixed(reach(field.prior.concat(field.posterior)), FLUX_UNITS, FLUX_UNITS.at(-1));
    return atlas(
      cells,
      layersOf(field, { noun: 'flux', ...units, fromZero: true }, outline.design),
      outline.sites,
      lines,
    );
  }

  const body = h('div', { class: 'stack' }, draw(first));
  const query = new URLSearchParams();
  function choose(name, value) {
    query[value === undefined ? 'delete' : 'set'](name, value);
    fill(
      body,
      later(async () => draw(await server.json(`maps?${query}`))),
    );
  }
  const { periods, sectors } = first;
  const spans = () => periods.map(({ start, end }) => `${utc(start)} to ${utc(end)}`);
  const menus = [
    periods.length > 1 && menu('Period', spans(), (i) => choose('period', i)),
    sectors.length > 1 &&
      menu('Sector', ['All sectors', ...sectors], (i) => choose('sector', sectors[i - 1])),
  ];
  return card(null, h('div', { class: 'controls' }, menus), body);
}

/** Elements that share a place, such as its months, go on successive maps. */
function slices(lat, lon) {
  const seen = new Map();
  const found = [];
  lat.forEach((_, element) => {
    const place = `${lat[element]} ${lon[element]}`;
    const slice = seen.get(place) ?? 0;
    seen.set(place, slice + 1);
    (found[slice] ??= []).push(element);
  });
  return found;
}

async function variableMaps({ result, outline }, { variable, lat, lon }) {
  const lines = await borders();
  const estimate = result.variables[variable];
  const all = slices(lat, lon);

  function draw(slice) {
    const pick = (values) => all[slice].map((element) => values[element]);
    const field = {
      prior: pick(estimate.priorMean),
      posterior: pick(estimate.mean),
      sd: pick(estimate.sd),
      reduction: pick(estimate.uncertaintyReduction),
    };
    const layers = layersOf(
      field,
      { noun: 'mean', units: estimate.units ?? '(no units given)', factor: 1 },
      outline.design,
    );
    return atlas(places(pick(lat), pick(lon)), layers, outline.sites, lines);
  }

  const body = h('div', { class: 'stack' }, draw(0));
  const names = all.map(([element], i) => `${i + 1}, from element ${estimate.labels[element]}`);
  return card(variable, all.length > 1 && menu('Map', names, (i) => fill(body, draw(i))), body);
}

export function maps(report) {
  const { grid, coordinates } = report.outline;
  if (grid) {
    return later(() => gridMaps(report));
  }
  return coordinates.length > 0
    ? coordinates.map((located) => later(() => variableMaps(report, located)))
    : null;
}
