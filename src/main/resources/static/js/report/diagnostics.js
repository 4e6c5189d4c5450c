// The fit of each site, and the diagnostics that the server computes on request.
import { button, card, fill, h, note, table, tiles } from '../widgets/dom.js';
import { count, exists, fixed, measured, number, percent, plusMinus } from '../widgets/format.js';
import { later } from '../widgets/later.js';
import { pager } from '../widgets/pager.js';
import { influence, method, support, unreliableSites } from './influence.js';

/** Up to this many observations × unknowns, the diagnostics are asked for unprompted. */
const UNPROMPTED_SIZE = 2e6;

/** And sites are left out and sampled again unprompted, if that should take no longer than this. */
const UNPROMPTED_SECONDS = 30;

function wholeFit({ result }) {
  const { dofs, reducedChiSquare, priorCost, logEvidence } = result.diagnostics;
  const figures = [
    ['Degrees of freedom for signal', dofs, 'Unknowns that the data resolve'],
    ['Reduced χ²', reducedChiSquare, 'Near 1 if the errors are right'],
    ['Prior cost', priorCost, 'How far the data moved the prior'],
    ['Log evidence', logEvidence, 'Higher is better, on the same data'],
  ].filter(([, value]) => exists(value));
  return (
    figures.length > 0 &&
    card(null, tiles(figures.map(([label, value, remark]) => [label, number(value, 4), remark])))
  );
}

function siteTable(sites, units) {
  const entries = Object.entries(sites ?? {});
  const inUnits = (text) => (units ? `${text} (${units})` : text);
  const headings = [
    'Site',
    'Fitted',
    inUnits('Bias'),
    inUnits('RMSE'),
    'Correlation',
    'Residual autocorrelation',
    'Inside 68%',
    'Inside 95%',
  ];
  const row = ([name, site]) => {
    const both = (key, format) => [
      h('span', { class: 'note' }, format(site.prior[key]), ' → '),
      format(site.posterior[key]),
    ];
    const amount = (value) => measured(value, site.posterior.rmse);
    return [
      name,
      `${count(site.used)} of ${count(site.observations)}`,
      both('bias', amount),
      both('rmse', amount),
      both('correlation', (value) => fixed(value, 2)),
      fixed(site.autocorrelation, 2),
      percent(site.inside68),
      percent(site.inside95),
    ];
  };
  const options = { size: 15, noun: 'sites', label: ([name]) => name };
  return (
    entries.length > 0 &&
    card(
      'Fit at each site, prior → posterior',
      pager(entries, options, (page) => table('Fit at each site', headings, page.map(row))),
    )
  );
}

function scores({ leaveOneOut: loo, heldOut }, units) {
  const entries = [
    loo && [
      'Leave-one-out log score',
      plusMinus(loo.logScore, loo.standardError),
      `${count(loo.rows)} rows, ${method({ method: loo.method, paretoK: loo.maxParetoK })}`,
    ],
    loo?.unreliableRows > 0 && ['Rows with an unreliable score', count(loo.unreliableRows)],
    heldOut && [
      'Held-out log score',
      plusMinus(heldOut.logScore, heldOut.standardError),
      `${count(heldOut.rows)} rows that were not fitted`,
    ],
    exists(heldOut?.rmse) && [
      'Held-out RMSE',
      `${number(heldOut.rmse)} ${units ?? ''}`,
      `${percent(heldOut.inside95)} inside their 95% interval`,
    ],
  ].filter(Boolean);
  return (
    entries.length > 0 &&
    card(
      'Predictive scores',
      tiles(entries),
      note('Of two jobs on the same observations, the one with the higher score predicts them better.'),
    )
  );
}

/** A button that gives way to `work`, which starts by itself if `unprompted`. */
function offer(text, why, waiting, work, unprompted) {
  const box = h('div', { tabindex: -1 });
  const start = () => fill(box, later(work, waiting));
  const press = button(text, () => start().focus({ preventScroll: true }));
  return unprompted ? start() : fill(box, h('div', { class: 'controls' }, press, note(why)));
}

function siteInfluence({ server, result }, first) {
  const body = h('div', { class: 'stack' }, influence(result, first));
  const unreliable = unreliableSites(first);
  const refit = async () => void fill(body, influence(result, await server.json('diagnostics?refit=true')));
  return (
    body.hasChildNodes() &&
    card(
      'What each site does to the totals',
      body,
      unreliable > 0 &&
        offer(
          'Sample again without each site',
          'Where reweighting the draws is unreliable, a site takes one more solve.',
          'Sampling again without each site…',
          refit,
          unreliable * result.provenance.solveSeconds <= UNPROMPTED_SECONDS,
        ),
    )
  );
}

export function diagnostics(report) {
  const { server, result, outline, unknowns } = report;
  if (outline.rows === 0) {
    return null;
  }
  const known = h('div', { class: 'stack' }, siteTable(result.sites, outline.units), support(result.totals));
  async function more() {
    const all = await server.json('diagnostics');
    fill(known, siteTable(all.sites, outline.units), support(all.totals));
    return [siteInfluence(report, all), scores(all, outline.units)];
  }
  return [
    wholeFit(report),
    known,
    offer(
      'Compute more diagnostics',
      'What each total rests on, the coverage of the intervals, and predictive scores.',
      'Computing more diagnostics…',
      more,
      outline.design || outline.rows * unknowns <= UNPROMPTED_SIZE,
    ),
  ];
}
