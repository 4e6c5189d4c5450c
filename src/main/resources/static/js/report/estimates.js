// The result's estimates, element by element, and their intervals as a chart and a table.
import { COLOURS, legend } from '../charts/chart.js';
import { intervalChart, posteriorMark, priorMark } from '../charts/intervals.js';
import { h, table } from '../widgets/dom.js';
import { exists, interval, measured, percent, plusMinus, prefixed, withUnits } from '../widgets/format.js';
import { pager } from '../widgets/pager.js';

const MASS_RATES = ['kg/yr', 'Mg/yr', 'Gg/yr', 'Tg/yr', 'Pg/yr'];
const PAGE = 12;

/** The units in which to show `estimates`. A grid's totals come in kg/yr, which is too small. */
export function readableUnits(units, estimates) {
  const amounts = estimates.flatMap(({ mean, sd }) => mean.concat(sd));
  const largest = amounts.reduce((most, amount) => Math.max(most, Math.abs(amount) || 0), 0);
  return units === MASS_RATES[0] ? prefixed(largest, MASS_RATES, units) : { units, factor: 1 };
}

/** `title` tells an element from those of other estimates, and `label` from its own. */
export function elements(name, estimate, { units, factor } = readableUnits(estimate.units, [estimate])) {
  const alone = estimate.labels.length === 1 && [name, '0'].includes(estimate.labels[0]);
  return estimate.labels.map((label, index) => {
    const ratio = (values) => values?.[index] ?? NaN;
    const amount = (values) => factor * ratio(values);
    const [mean, sd, priorMean] = [estimate.mean, estimate.sd, estimate.priorMean].map(amount);
    // A network design has sds alone, which are drawn about the prior mean.
    const centre = [mean, priorMean, 0].find(exists);
    const ends = (probabilities, sds) =>
      exists(mean)
        ? probabilities.map((p) => amount(estimate.quantiles?.[p]))
        : [centre - sds * sd, centre + sds * sd];
    return {
      name,
      index,
      label: alone ? name : label,
      title: alone ? name : `${name}[${label}]`,
      units,
      factor,
      mean,
      sd,
      centre,
      inner: ends([0.16, 0.84], 1),
      outer: ends([0.025, 0.975], 1.96),
      priorMean,
      priorSd: amount(estimate.priorSd),
      truth: amount(estimate.truth),
      reduction: ratio(estimate.uncertaintyReduction),
      priorSensitivity: ratio(estimate.priorSensitivity),
      ess: ratio(estimate.ess),
      rhat: ratio(estimate.rhat),
    };
  });
}

/** One group for each estimate, except that single values in the same units share one. */
export function groups(estimates) {
  const found = new Map();
  for (const [name, estimate] of Object.entries(estimates)) {
    const rows = elements(name, estimate);
    const single = rows.length === 1 && rows[0].units;
    const key = single ? `units ${rows[0].units}` : `name ${name}`;
    const group = found.get(key) ?? { names: [], units: rows[0].units, rows: [] };
    group.names.push(name);
    group.rows = group.rows.concat(single ? { ...rows[0], label: rows[0].title } : rows);
    found.set(key, group);
  }
  return [...found.values()].map((group) => ({ ...group, heading: group.names.join(', ') }));
}

const COLUMNS = [
  ['Prior\u00a0±\u00a0sd', (row) => row.priorMean, (row) => plusMinus(row.priorMean, row.priorSd)],
  ['Posterior\u00a0±\u00a0sd', () => 0, (row) => plusMinus(row.mean, row.sd)],
  ['95% interval', (row) => row.mean, (row) => interval(...row.outer, row.sd)],
  ['Truth', (row) => row.truth, (row) => measured(row.truth, row.sd)],
  ['Uncertainty reduction', (row) => row.reduction, (row) => percent(row.reduction)],
];

const columnsOf = (rows) => COLUMNS.filter(([, value]) => rows.some((row) => exists(value(row))));

export const describe = (row) => columnsOf([row]).map(([heading, , text]) => [heading, text(row)]);

export function estimateTable(heading, units, rows) {
  const columns = columnsOf(rows);
  return table(
    heading,
    [units ?? 'Element', ...columns.map(([name]) => name)],
    rows.map((row) => [row.label, ...columns.map(([, , text]) => text(row))]),
  );
}

export const estimateLegend = (estimates, design) =>
  legend([
    ['hollow-interval', COLOURS.prior, 'Prior mean ± 1 sd'],
    [
      'interval',
      COLOURS.posterior,
      design
        ? '68% and 95% intervals that the design would give'
        : 'Posterior mean, with 68% and 95% intervals',
    ],
    Object.values(estimates).some((estimate) => estimate.truth) && ['dashed', COLOURS.ink, 'Truth'],
  ]);

export const elementPager = (rows, render) =>
  pager(rows, { size: PAGE, noun: 'elements', label: (row) => row.label }, render);

export function intervals({ heading, units, rows }, quantity) {
  const marks = (row) => ({
    label: row.label,
    marks: [priorMark(row), posteriorMark(row)],
    reference: row.truth,
    lines: describe(row),
  });
  return elementPager(rows, (page) =>
    h(
      'div',
      { class: 'beside' },
      intervalChart(page.map(marks), withUnits(quantity, units)),
      estimateTable(heading, units, page),
    ),
  );
}
