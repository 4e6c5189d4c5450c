// What the totals rest on: the prior, each site, and the sites that the job does not use yet.
import { COLOURS, legend } from '../charts/chart.js';
import { intervalChart } from '../charts/intervals.js';
import { card, fill, h, note, table } from '../widgets/dom.js';
import { exists, fixed, percent, plusMinus, signed, withUnits } from '../widgets/format.js';
import { pager } from '../widgets/pager.js';
import { elements } from './estimates.js';
import { picker } from './picker.js';

const METHODS = { exact: 'exact', psis: 'reweighted', refit: 'sampled again', unreliable: 'unreliable' };

export const method = ({ method: name, paretoK }) =>
  (METHODS[name] ?? name) + (Number.isFinite(paretoK) ? ` (k = ${fixed(paretoK, 2)})` : '');

const changes = ({ withoutSite, withSite }) => [
  ...Object.entries(withoutSite ?? {}).map(([site, change]) => ({ label: `Without ${site}`, change })),
  ...Object.entries(withSite ?? {}).map(([site, change]) => ({ label: `With ${site}`, change })),
];

/** Every total is reweighted alike, so the first one tells. */
export const unreliableSites = ({ totals }) =>
  Object.values(totals)
    .slice(0, 1)
    .flatMap(changes)
    .filter(({ change }) => change.method === 'unreliable').length;

function scenarios(total, diagnostics) {
  // The figures of an unreliable reweighting would only mislead.
  const amount = (change, key) =>
    change.method === 'unreliable' ? NaN : total.factor * (change[key]?.[total.index] ?? NaN);
  const base = { label: 'As solved', mean: total.mean, sd: total.sd, how: '', colour: COLOURS.ink };
  const others = changes(diagnostics.totals[total.name]).map(({ label, change }) => ({
    label,
    mean: amount(change, 'mean'),
    sd: amount(change, 'sd'),
    how: method(change),
    colour: COLOURS.posterior,
  }));
  const cells = ({ mean, sd, how }) => [plusMinus(mean, sd), how && signed(sd / total.sd - 1, percent), how];
  const row = ({ label, colour, mean, sd }) => {
    const centre = exists(mean) ? mean : total.centre;
    return {
      label,
      reference: total.mean,
      marks: [{ colour, centre: mean, inner: [centre - sd, centre + sd] }],
      lines: [['Mean ± sd', plusMinus(mean, sd)]],
    };
  };
  return pager(others, { size: 12, noun: 'sites', label: (each) => each.label }, (page) =>
    h(
      'div',
      { class: 'beside' },
      intervalChart([base, ...page].map(row), withUnits(total.title, total.units)),
      table(
        'Each site’s influence',
        [total.units ?? 'Sites', 'Mean\u00a0±\u00a0sd', 'Change\u00a0in\u00a0sd', 'Method'],
        [base, ...page].map((each) => [each.label, ...cells(each)]),
      ),
    ),
  );
}

export function influence(result, diagnostics) {
  const totals = Object.entries(result.totals)
    .filter(([name]) => changes(diagnostics.totals[name]).length > 0)
    .flatMap(([name, estimate]) => elements(name, estimate));
  if (totals.length === 0) {
    return null;
  }
  const body = h('div', {}, scenarios(totals[0], diagnostics));
  return [
    totals.length > 1 && picker('Total', totals, (total) => fill(body, scenarios(total, diagnostics))),
    body,
    legend([
      ['interval', COLOURS.posterior, 'Mean ± 1 sd'],
      exists(totals[0].mean) && ['dashed', COLOURS.ink, 'The mean as solved'],
    ]),
  ];
}

/** How far the data narrowed each total, and how far it still follows its prior. */
export function support(totals) {
  const rows = Object.entries(totals)
    .flatMap(([name, total]) => elements(name, total))
    .filter((row) => exists(row.priorSensitivity));
  const gauge = (share, text) => [
    text,
    exists(share) && h('i', { class: 'gauge', style: `--share: ${share}` }),
  ];
  const cells = (row) => [
    row.title,
    gauge(row.reduction, percent(row.reduction)),
    gauge(row.priorSensitivity, fixed(row.priorSensitivity, 2)),
  ];
  const heading = 'What each total rests on';
  return (
    rows.length > 0 &&
    card(
      heading,
      pager(rows, { size: 12, noun: 'totals', label: (row) => row.title }, (page) =>
        table(heading, ['Total', 'Uncertainty reduction', 'Prior sensitivity'], page.map(cells)),
      ),
      note(
        'Prior sensitivity is how far a total follows when the prior mean is scaled: 0 if the data alone decide it, 1 if the prior does.',
      ),
    )
  );
}
