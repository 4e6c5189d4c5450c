// Parts of the page that wait for the server, and may fail without taking the rest along.
import { button, fill, h } from './dom.js';

export const fault = (...text) => h('p', { class: 'fault', role: 'alert' }, text);

/** A box that shows what `make` resolves to, or why it could not. */
export function later(make, waiting = 'Loading…') {
  const box = h('div', { class: 'stack' });
  async function load() {
    fill(box, h('p', { class: 'waiting', role: 'status' }, waiting));
    try {
      fill(box, await make());
    } catch (error) {
      fill(box, fault(error.message, ' ', button('Try again', load)));
    }
  }
  load();
  return box;
}

/** A button that ignores presses while its work goes on, and shows a failure beside itself. */
export function action(text, work, attributes) {
  let failure;
  const control = button(
    text,
    async () => {
      if (control.ariaBusy) {
        return;
      }
      // Disabling it would drop the keyboard's focus.
      control.ariaBusy = 'true';
      failure?.remove();
      try {
        await work();
      } catch (error) {
        failure = fault(error.message);
        control.after(failure);
      } finally {
        control.ariaBusy = null;
      }
    },
    attributes,
  );
  return control;
}
