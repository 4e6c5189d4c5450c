import { COLOURS, legend } from '../charts/chart.js';
import { seriesChart } from '../charts/series.js';
import { card, h } from '../widgets/dom.js';
import { plural, withUnits } from '../widgets/format.js';
import { pager } from '../widgets/pager.js';
import { describe, elementPager, estimateLegend, estimateTable, groups, intervals } from './estimates.js';

const MOST_ROWS = 16;

/** A long vector, against the position of its elements. */
function profile({ heading, units, rows }) {
  const column = (key) => Float64Array.from(rows, (row) => row[key]);
  const end = (k) => Float64Array.from(rows, (row) => row.outer[k]);
  const simulated = rows.some((row) => Number.isFinite(row.truth));
  const { plot, controls } = seriesChart({
    heading,
    x: column('index'),
    xName: 'Element (position from 0)',
    yName: withUnits('Value', units),
    bands: [{ lower: end(0), upper: end(1), colour: COLOURS.posterior, opacity: 0.18 }],
    lines: [
      { y: column('priorMean'), colour: COLOURS.prior, dashed: true },
      { y: column('mean'), colour: COLOURS.posterior },
    ],
    dots: [{ y: column('truth'), colour: COLOURS.ink }],
    describe: (i) => [rows[i].title, ...describe(rows[i])],
  });
  return card(
    null,
    h('div', { class: 'caption' }, h('h3', {}, heading), controls),
    plot,
    legend([
      ['dashed', COLOURS.prior, 'Prior mean'],
      ['line', COLOURS.posterior, 'Posterior mean'],
      ['band', COLOURS.posterior, '95% interval'],
      simulated && ['dot', COLOURS.ink, 'Truth'],
    ]),
    h(
      'details',
      {},
      h('summary', {}, `Table of ${plural(rows.length, 'element')}`),
      elementPager(rows, (page) => estimateTable(heading, units, page)),
    ),
  );
}

function vectors(estimates, noun, { design }) {
  const all = groups(estimates);
  const show = (group) =>
    group.rows.length > MOST_ROWS && group.names.length === 1
      ? profile(group)
      : card(group.heading, intervals(group, 'Value'), estimateLegend(estimates, design));
  return all.length > 0
    ? pager(all, { size: 6, noun, label: (group) => group.heading }, (page) => page.map(show))
    : null;
}

export const variables = ({ result, outline }) => vectors(result.variables, 'variables', outline);

export const quantities = ({ result, outline }) => vectors(result.quantities, 'quantities', outline);
