import { button, fill, h, note } from './dom.js';
import { count } from './format.js';

/** Shows `size` items at a time, with a search by `label` if there are more. */
export function pager(items, { size, noun, label }, render) {
  const body = h('div', { class: 'stack' });
  if (items.length <= size) {
    return fill(body, render(items));
  }
  const position = h('span', { class: 'note', role: 'status' });
  let matches = items;
  let first = 0;

  function show(from) {
    first = from;
    const page = matches.slice(first, first + size);
    fill(
      position,
      page.length > 0 && `${count(first + 1)}–${count(first + page.length)} of ${count(matches.length)}`,
    );
    fill(body, page.length > 0 ? render(page) : note('Nothing matches.'));
    previous.ariaDisabled = first === 0;
    next.ariaDisabled = first + size >= matches.length;
  }

  function search(event) {
    const wanted = event.target.value.toLowerCase();
    matches = items.filter((item) => label(item).toLowerCase().includes(wanted));
    show(0);
  }

  const turn = (text, step) =>
    button(text, (event) => event.target.ariaDisabled === 'true' || show(first + step), {
      'aria-label': `${text} ${noun}`,
    });
  const previous = turn('Previous', -size);
  const next = turn('Next', size);
  const find = h('input', {
    type: 'search',
    placeholder: `Find ${noun}`,
    'aria-label': `Find ${noun}`,
    oninput: search,
  });
  show(0);
  return h('div', { class: 'stack' }, h('div', { class: 'controls' }, find, previous, next, position), body);
}
