// The only way that the page makes elements. Strings become text nodes, never markup.

const nodes = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

/** An attribute named `on…` is a listener, and one that is false or null is left out. */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (value != null && value !== false) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

export function title(text) {
  document.title = `${text} · Backwind`;
  return h('h1', {}, text);
}

export const note = (...text) => h('p', { class: 'note' }, text);

export const card = (heading, ...body) =>
  h('div', { class: 'card' }, heading != null && h('h3', {}, heading), body);

export const button = (text, onclick, attributes) =>
  h('button', { type: 'button', onclick, ...attributes }, text);

/** A labelled menu that reports the position of the choice. */
export function menu(label, options, onchange) {
  const select = h(
    'select',
    { onchange: () => onchange(select.selectedIndex) },
    options.map((option) => h('option', {}, option)),
  );
  return h('label', {}, label, select);
}

/** The first cell of each row is its heading. The wrapper scrolls, so it takes the focus. */
export function table(caption, headings, rows) {
  const row = ([first, ...cells]) =>
    h(
      'tr',
      {},
      h('th', { scope: 'row' }, first),
      cells.map((cell) => h('td', {}, cell)),
    );
  return h(
    'div',
    { class: 'scroll', role: 'region', 'aria-label': caption, tabindex: 0 },
    h(
      'table',
      { class: 'figures' },
      h(
        'thead',
        {},
        h(
          'tr',
          {},
          headings.map((heading) => h('th', { scope: 'col' }, heading)),
        ),
      ),
      h('tbody', {}, rows.map(row)),
    ),
  );
}

/** Each entry is a label, a figure and, optionally, a remark. */
export const tiles = (entries) =>
  h(
    'dl',
    { class: 'tiles' },
    entries.map(([label, figure, remark]) =>
      h('div', {}, h('dt', {}, label), h('dd', {}, figure), remark && h('dd', { class: 'note' }, remark)),
    ),
  );
