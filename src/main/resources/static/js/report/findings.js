import { h, note } from '../widgets/dom.js';
import { number } from '../widgets/format.js';

/** `errorsTooSmall` as "errors too small". */
const words = (name) => name.replace(/[A-Z]|\d+/g, (part) => ` ${part.toLowerCase()}`);

function finding({ kind, message, evidence, remedy }) {
  const figures = Object.entries(evidence).map(([name, value]) => `${words(name)} ${number(value)}`);
  return h(
    'li',
    { class: 'card finding' },
    h('h3', {}, words(kind)),
    h('p', {}, message),
    h('p', {}, h('strong', {}, 'What to do: '), remedy),
    figures.length > 0 && note(`Evidence: ${figures.join(', ')}`),
  );
}

export function findings({ result }) {
  return result.findings.length > 0
    ? h('ul', { class: 'stack' }, result.findings.map(finding))
    : h(
        'p',
        { class: 'card all-clear' },
        'None of the checks on the priors, the errors and the totals found anything to report.',
      );
}
