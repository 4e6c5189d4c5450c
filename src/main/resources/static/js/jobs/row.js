import { fill, h } from '../widgets/dom.js';
import { duration, localTime } from '../widgets/format.js';
import {
  addressOf,
  badge,
  cancelButton,
  deleteButton,
  hasResult,
  isActive,
  nameOf,
  progress,
} from './status.js';

/** One job in the list. */
export class JobRow {
  #tick;
  #cancel;
  #state = h('td');
  #took = h('td', { class: 'note' });

  constructor(job, chosen, choose, refresh) {
    this.#tick = h('input', {
      type: 'checkbox',
      checked: chosen.has(job.id),
      'aria-label': `Compare ${nameOf(job)}`,
      onchange: () => choose(job.id, this.#tick.checked),
    });
    this.#cancel = cancelButton(job, refresh);
    const remove = deleteButton(job, () => {
      choose(job.id, false);
      return refresh();
    });
    this.element = h(
      'tr',
      {},
      h('td', {}, this.#tick),
      h('th', { scope: 'row' }, h('a', { href: addressOf(job) }, nameOf(job))),
      this.#state,
      h('td', { class: 'note' }, localTime(job.createdAt)),
      this.#took,
      h('td', {}, this.#cancel, ' ', remove),
    );
  }

  update(job) {
    this.#tick.disabled = !hasResult(job);
    this.#cancel.hidden = !isActive(job);
    fill(this.#state, badge(job), progress(job));
    const ran = job.startedAt && job.finishedAt;
    fill(this.#took, ran && duration((Date.parse(job.finishedAt) - Date.parse(job.startedAt)) / 1000));
  }
}
