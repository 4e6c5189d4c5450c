import { card, h } from '../widgets/dom.js';
import { exists, interval, measured, percent, plusMinus, signed } from '../widgets/format.js';
import { pager } from '../widgets/pager.js';
import { estimateLegend, groups, intervals } from './estimates.js';

const HEADLINES = 6;

function headline(row, design) {
  const change = row.priorMean > 0 ? `${signed(row.mean / row.priorMean - 1, percent)} on prior` : 'Prior';
  const [figure, ...remarks] = design
    ? [plusMinus(NaN, row.sd), exists(row.reduction) && `${percent(row.reduction)} less than the prior’s sd`]
    : [
        measured(row.mean, row.sd),
        `95%: ${interval(...row.outer, row.sd)}`,
        exists(row.priorMean) && `${change} ${measured(row.priorMean, row.priorSd)}`,
      ];
  return h(
    'div',
    { class: 'card' },
    h('dt', {}, row.label),
    h('dd', { class: 'figure' }, figure, ' ', h('small', {}, row.units)),
    remarks.filter(Boolean).map((remark) => h('dd', { class: 'note' }, remark)),
  );
}

/** The job's first totals. A grid's countries come in no useful order, so of many the largest. */
function headlines(all, design) {
  const bySize = (a, b) => Math.abs(b.centre) - Math.abs(a.centre);
  const rows = all.flatMap(({ heading, rows }) =>
    heading === 'countries' && rows.length > HEADLINES ? rows.toSorted(bySize) : rows,
  );
  return h(
    'dl',
    { class: 'headlines' },
    rows.slice(0, HEADLINES).map((row) => headline(row, design)),
  );
}

export function totals({ result, outline }) {
  const all = groups(result.totals);
  if (all.length === 0) {
    return null;
  }
  const show = (group) =>
    card(group.heading, intervals(group, 'Total'), estimateLegend(result.totals, outline.design));
  return [
    headlines(all, outline.design),
    pager(all, { size: 4, noun: 'totals', label: (group) => group.heading }, (page) => page.map(show)),
  ];
}
