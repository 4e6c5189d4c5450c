// Observed and modelled values, site by site.
import { COLOURS, legend } from '../charts/chart.js';
import { seriesChart } from '../charts/series.js';
import { card, fill, h, note } from '../widgets/dom.js';
import { count, exists, interval, measured, plural, utc, withUnits } from '../widgets/format.js';
import { later } from '../widgets/later.js';
import { pager } from '../widgets/pager.js';

const COLUMNS = ['observed', 'used', 'site', 'time', 'prior', 'posterior'];
const BANDS = ['lower95', 'lower68', 'upper68', 'upper95'];

async function fetchColumns(server) {
  const available = new Set((await server.json('arrays')).map((array) => array.name));
  const wanted = COLUMNS.filter((name) => available.has(`fit.${name}`));
  return Object.fromEntries(
    await Promise.all(wanted.map(async (name) => [name, await server.array(`fit.${name}`)])),
  );
}

/** Each site's rows in order of time, or as given if any of them has no time. */
function sitesOf({ site, time, posterior }) {
  const rowsBySite = new Map();
  posterior.forEach((_, row) => {
    const name = site?.[row] ?? 'all';
    (rowsBySite.get(name) ?? rowsBySite.set(name, []).get(name)).push(row);
  });
  const times = time && Float64Array.from(time, Date.parse);
  return [...rowsBySite.keys()].sort().map((name) => {
    const rows = rowsBySite.get(name);
    const timed = Boolean(times) && rows.every((row) => exists(times[row]));
    const at = (row) => (timed ? times[row] : row);
    return { name, timed, at, rows: rows.sort((a, b) => at(a) - at(b)) };
  });
}

function siteChart({ name, timed, at, rows }, fit, units, skill) {
  const column = (values, keep = () => true) =>
    Float64Array.from(rows, (row) => (values && keep(row) ? values[row] : NaN));
  const band = (level, opacity) => ({
    lower: column(fit[`lower${level}`]),
    upper: column(fit[`upper${level}`]),
    colour: COLOURS.posterior,
    opacity,
  });

  function describe(i) {
    const row = rows[i];
    const [lower, upper] = [fit.lower95?.[row], fit.upper95?.[row]];
    const sd = (upper - lower) / 4;
    return [
      timed ? utc(at(row)) : `Row ${count(row)}`,
      [fit.used[row] ? 'Observed' : 'Observed, not fitted', measured(fit.observed[row], sd)],
      ['Posterior', measured(fit.posterior[row], sd)],
      ['95% predictive', interval(lower, upper, sd)],
      ['Prior', measured(fit.prior?.[row], sd)],
    ];
  }

  const { plot, controls } = seriesChart({
    heading: name,
    x: Float64Array.from(rows, at),
    timed,
    xName: timed ? 'Time (UTC)' : 'Observation (row from 0)',
    yName: withUnits('Value', units),
    bands: [band(95, 0.14), band(68, 0.2)],
    lines: [
      { y: column(fit.prior), colour: COLOURS.prior, dashed: true },
      { y: column(fit.posterior), colour: COLOURS.posterior },
    ],
    dots: [
      { y: column(fit.observed, (row) => fit.used[row]), colour: COLOURS.ink },
      { y: column(fit.observed, (row) => !fit.used[row]), colour: COLOURS.ink, hollow: true },
    ],
    describe,
  });
  const errors = exists(skill?.prior.rmse)
    ? `; RMSE from ${[skill.prior, skill.posterior].map(({ rmse }) => measured(rmse, skill.posterior.rmse)).join(' to ')} ${units ?? ''}`
    : '';
  return h(
    'div',
    {},
    h(
      'div',
      { class: 'caption' },
      h('h3', {}, name),
      note(plural(rows.length, 'observation'), errors),
      controls,
    ),
    plot,
  );
}

async function series({ server, result, outline }) {
  const columns = await fetchColumns(server);
  const sites = sitesOf(columns);
  const skills = new Map(Object.entries(result.sites ?? {}));
  const charts = h('div', { class: 'stack sites' });
  let shown;
  const draw = (page = shown) => {
    shown = page;
    return fill(
      charts,
      page.map((site) => siteChart(site, columns, outline.units, skills.get(site.name))),
    );
  };
  // The bands may cost as much as the solve did, so the rest does not wait for them.
  const bands = later(async () => {
    const ends = await server.array('predictiveIntervals');
    BANDS.forEach((name, k) => (columns[name] = ends.subarray(k * outline.rows, (k + 1) * outline.rows)));
    draw();
  }, 'Computing the predictive bands…');
  const heldOut = columns.used.some((used, row) => !used && exists(columns.observed[row]));
  return card(
    null,
    legend([
      ['dot', COLOURS.ink, 'Observed'],
      heldOut && ['ring', COLOURS.ink, 'Observed, not fitted'],
      ['dashed', COLOURS.prior, 'Prior'],
      ['line', COLOURS.posterior, 'Posterior'],
      ['band', COLOURS.posterior, '68% and 95% predictive intervals, errors included'],
    ]),
    pager(sites, { size: 3, noun: 'sites', label: (site) => site.name }, draw),
    bands,
    note(
      'Drag across a chart to zoom in. Where rows crowd together, the highest, the lowest and a few between are drawn.',
    ),
  );
}

export const fit = (report) =>
  report.outline.rows > 0 && !report.outline.design ? later(() => series(report)) : null;
