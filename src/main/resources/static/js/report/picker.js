import { h, menu } from '../widgets/dom.js';

const LONGEST_MENU = 1000;

/** Chooses one of `rows`: from a menu or, if they are too many for one, by typing its title. */
export function picker(label, rows, choose) {
  if (rows.length <= LONGEST_MENU) {
    return menu(
      label,
      rows.map((row) => row.title),
      (i) => choose(rows[i]),
    );
  }
  function onchange({ target }) {
    const row = rows.find(({ title }) => title === target.value.trim());
    target.setCustomValidity(row ? '' : `Give an element such as ${rows.at(-1).title}.`);
    if (target.reportValidity()) {
      choose(row);
    }
  }
  return h('label', {}, label, h('input', { value: rows[0].title, onchange }));
}
