// Several jobs side by side, on the totals that have the same name, label and units.
import { addressOf, badge, nameOf } from './jobs/status.js';
import { elements, estimateLegend, intervals, readableUnits } from './report/estimates.js';
import { inversion } from './server/api.js';
import { card, h, note, title } from './widgets/dom.js';
import { plural } from './widgets/format.js';
import { pager } from './widgets/pager.js';

async function load(id, position, signal) {
  const server = inversion(id, signal);
  const [job, result] = await Promise.all([server.status(), server.json('result')]);
  const caveat = job.status === 'unconverged' ? '(unconverged) ' : '';
  return { job, result, label: `${position + 1}. ${caveat}${nameOf(job)}` };
}

/** Each total's rows, one for each job that has it. Those that most jobs share come first. */
function match(jobs) {
  const estimates = jobs.flatMap((each) =>
    Object.entries(each.result.totals).map(([name, estimate]) => ({ each, name, estimate })),
  );
  const totals = new Map();
  for (const { each, name, estimate } of estimates) {
    const peers = estimates.filter((other) => other.name === name && other.estimate.units === estimate.units);
    const units = readableUnits(
      estimate.units,
      peers.map((other) => other.estimate),
    );
    for (const row of elements(name, estimate, units)) {
      const key = JSON.stringify([row.title, estimate.units]);
      totals.set(key, [...(totals.get(key) ?? []), { ...row, label: each.label }]);
    }
  }
  return [...totals.values()].sort((a, b) => b.length - a.length);
}

function comparison(rows, jobs) {
  const [{ title: heading, units }] = rows;
  return card(
    null,
    h('h2', {}, heading),
    intervals({ heading, units, rows }, 'Total'),
    rows.length < jobs.length &&
      note(`Of the ${jobs.length} jobs, this total in these units is in ${rows.length}.`),
  );
}

export async function compareView(ids, signal) {
  const jobs = await Promise.all(ids.map((id, position) => load(id, position, signal)));
  const totals = match(jobs);
  const entry = ({ job, result }) =>
    h(
      'li',
      {},
      h('a', { href: addressOf(job) }, nameOf(job)),
      ' ',
      badge(job),
      ' ',
      h('span', { class: 'note' }, plural(result.findings.length, 'finding')),
    );
  return [
    title(`${plural(jobs.length, 'job')} compared`),
    card(null, h('ol', {}, jobs.map(entry))),
    totals.length === 0
      ? card(null, note('None of these jobs has any totals.'))
      : [
          estimateLegend({}),
          pager(totals, { size: 8, noun: 'totals', label: (rows) => rows[0].title }, (page) =>
            page.map((rows) => comparison(rows, jobs)),
          ),
        ],
  ];
}
