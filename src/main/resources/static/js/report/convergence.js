// How the answer was reached: the sampler's traces and checks.
import { traceChart } from '../charts/trace.js';
import { card, fill, h, note, tiles } from '../widgets/dom.js';
import { count, exists, fixed, withUnits } from '../widgets/format.js';
import { later } from '../widgets/later.js';
import { elements } from './estimates.js';
import { picker } from './picker.js';

const TRACES = 4;

function trace(server, row) {
  async function draw() {
    const { shape, values } = await server.trace(row.name, row.index);
    return traceChart(
      { shape, values: values.map((value) => row.factor * value) },
      withUnits('Value', row.units),
    );
  }
  const caption = h(
    'figcaption',
    {},
    row.title,
    ' ',
    h('span', { class: 'note' }, `ESS ${fixed(row.ess, 0)}, R-hat ${fixed(row.rhat, 3)}`),
  );
  return h('figure', {}, caption, later(draw));
}

export function convergence({ server, result }) {
  if (result.engine !== 'mcmc') {
    return null;
  }
  const { minEss, maxRhat, divergences, chains, draws } = result.diagnostics;
  const [totals, variables, quantities] = [result.totals, result.variables, result.quantities].map(
    (estimates) => Object.entries(estimates).flatMap(([name, estimate]) => elements(name, estimate)),
  );
  const all = [...totals, ...variables, ...quantities];
  const mixing = all.filter((row) => exists(row.ess)).sort((a, b) => a.ess - b.ess);
  const worstRhat = mixing.reduce((worst, row) => (row.rhat > worst.rhat ? row : worst), mixing[0]);
  const shown = [...new Set([all[0], worstRhat, ...mixing.slice(0, TRACES)])]
    .filter(Boolean)
    .slice(0, TRACES);
  const chosen = h('div', {}, trace(server, shown[0]));
  return card(
    null,
    tiles([
      ['Least effective sample size', fixed(minEss, 0), mixing[0]?.title],
      ['Greatest R-hat', fixed(maxRhat, 3), worstRhat?.title],
      ['Divergences', count(divergences)],
      ['Chains × stored draws', `${count(chains)} × ${count(draws)}`],
    ]),
    picker('First trace', all, (row) => fill(chosen, trace(server, row))),
    h(
      'div',
      { class: 'traces' },
      chosen,
      shown.slice(1).map((row) => trace(server, row)),
    ),
    note(
      'Each line is a chain, and chains that have mixed overlap in one level band. The other traces are those that mixed worst.',
      maxRhat > 1.01 && result.diagnostics.failures.length === 0
        ? ' The greatest of many R-hats passes 1.01 by chance alone, and this one is within that allowance.'
        : '',
    ),
  );
}
