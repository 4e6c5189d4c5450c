// One job: its progress while it runs, and then its report or why there is none.
import { report } from '../report/report.js';
import { inversion } from '../server/api.js';
import { card, fill, h, note, title } from '../widgets/dom.js';
import { localTime } from '../widgets/format.js';
import { fault, later } from '../widgets/later.js';
import { faultsInJob } from './faults.js';
import { badge, cancelButton, deleteButton, hasResult, isActive, nameOf, poll, progress } from './status.js';

async function outcome(job, server, facts) {
  if (hasResult(job)) {
    return report(job, server, facts);
  }
  if (job.status === 'cancelled') {
    return card(null, note('This job was cancelled, so it has no result.'));
  }
  const text = job.error.pointer ? await (await server.blob('job')).text() : '';
  return card(null, h('h2', {}, 'This job failed'), faultsInJob(text, [job.error]));
}

export async function jobView(id, signal) {
  const server = inversion(id, signal);
  let job = await server.status();
  const state = h('span', { role: 'status' });
  const facts = h('span', { class: 'note' }, `Submitted ${localTime(job.createdAt)}`);
  const notice = h('p', { class: 'note', role: 'status' });
  const meter = h('div', { class: 'running' });
  const body = h('div', {}, card(null, meter, notice));
  const cancel = cancelButton(job);

  function show() {
    if (state.textContent !== job.status) {
      fill(state, badge(job));
    }
    cancel.hidden = !isActive(job);
    if (isActive(job)) {
      fill(meter, progress(job) ?? note('Waiting for a worker.'));
      return 0;
    }
    fill(
      body,
      later(() => outcome(job, server, facts)),
    );
    return null;
  }

  async function follow() {
    job = await server.status(1);
    return show();
  }

  if (show() !== null) {
    poll(follow, notice, signal).catch((error) => fill(body, fault(error.message)));
  }
  const remove = deleteButton(job, () => (location.hash = '#/'));
  return [
    h(
      'header',
      { class: 'heading' },
      h('div', {}, title(nameOf(job)), h('p', { class: 'controls' }, state, facts)),
      h('div', { class: 'controls' }, cancel, remove),
    ),
    body,
  ];
}
