// A finished job's report. Each section gives null if the job has nothing for it.
import { button, h } from '../widgets/dom.js';
import { duration, plural } from '../widgets/format.js';
import { convergence } from './convergence.js';
import { diagnostics } from './diagnostics.js';
import { downloads } from './downloads.js';
import { findings } from './findings.js';
import { fit } from './fit.js';
import { maps } from './maps.js';
import { totals } from './totals.js';
import { quantities, variables } from './variables.js';

const SECTIONS = {
  Totals: totals,
  Findings: findings,
  Maps: maps,
  Series: fit,
  Quantities: quantities,
  Variables: variables,
  Diagnostics: diagnostics,
  Convergence: convergence,
  Downloads: downloads,
};

function summary({ result, outline, unknowns }) {
  const how = result.engine === 'mcmc' ? 'sampled' : 'solved exactly';
  const parts = [
    outline.rows > 0 && plural(outline.rows, outline.design ? 'planned observation' : 'observation'),
    plural(unknowns, 'unknown'),
    `${how} in ${duration(result.provenance.solveSeconds)}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

function warnings({ job, outline }) {
  return [
    job.status === 'unconverged' &&
      h(
        'div',
        { class: 'card finding severe', role: 'alert' },
        h('h2', {}, 'The sampler did not converge, so do not report these numbers'),
        h('p', {}, job.error.detail),
      ),
    outline.design &&
      h(
        'p',
        { class: 'card' },
        h('strong', {}, 'Network design. '),
        'This job has no measured values, so it gives only the uncertainties that these observations would achieve. They are drawn about the prior mean.',
      ),
  ];
}

/** Adds the job's size and cost to `facts`. */
export async function report(job, server, facts) {
  const [result, outline] = await Promise.all([server.json('result'), server.json('outline')]);
  const unknowns = Object.values(result.variables).reduce((sum, { labels }) => sum + labels.length, 0);
  const context = { job, server, result, outline, unknowns };
  facts.append(` · ${summary(context)}`);
  // Without totals, the quantities and variables are the answer.
  const first = Object.keys(result.totals).length > 0 ? {} : { Quantities: quantities, Variables: variables };
  const sections = Object.entries({ ...first, ...SECTIONS })
    .map(([name, make]) => ({ name, body: make(context) }))
    .filter(({ body }) => body !== null)
    .map(({ name, body }) => ({
      name,
      element: h(
        'section',
        { class: 'stack', id: name.toLowerCase(), tabindex: -1, 'aria-label': name },
        h('h2', {}, name),
        body,
      ),
    }));

  // The address's fragment names the view, so these cannot be links to one.
  function jump({ name, element }) {
    const tally =
      name === 'Findings' &&
      result.findings.length > 0 &&
      h('span', { class: 'tally' }, String(result.findings.length));
    return button([name, tally], () => {
      element.focus({ preventScroll: true });
      element.scrollIntoView();
    });
  }
  return [
    h('nav', { class: 'contents', 'aria-label': 'Report' }, sections.map(jump)),
    warnings(context),
    sections.map(({ element }) => element),
  ];
}
