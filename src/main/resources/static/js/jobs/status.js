// A job's state as the visitor sees it, and what can be done to the job.
import { INVERSIONS, pause, request } from '../server/api.js';
import { h } from '../widgets/dom.js';
import { count, exists, percent } from '../widgets/format.js';
import { action } from '../widgets/later.js';

export const STATUSES = ['queued', 'running', 'succeeded', 'unconverged', 'failed', 'cancelled'];

export const isActive = (job) => job.status === 'queued' || job.status === 'running';

export const hasResult = (job) => job.status === 'succeeded' || job.status === 'unconverged';

export const nameOf = (job) => job.name?.trim() || `Job ${job.id.slice(0, 8)}`;

export const addressOf = (job) => `#/jobs/${job.id}`;

export const badge = (job) => h('span', { class: `badge ${job.status}` }, job.status);

export function progress(job) {
  if (job.status !== 'running') {
    return null;
  }
  const { phase, fraction, ess } = job.progress;
  const samples = exists(ess) && ess > 0 ? `, ESS ${count(Math.round(ess))}` : '';
  return h(
    'span',
    { class: 'progress' },
    h('progress', { value: fraction, 'aria-label': 'Progress' }),
    h('span', { class: 'note' }, `${phase} ${percent(fraction)}${samples}`),
  );
}

export const cancelButton = (job, done) =>
  action('Cancel', () => request(`${INVERSIONS}/${job.id}/cancel`, { method: 'POST' }).then(done), {
    'aria-label': `Cancel ${nameOf(job)}`,
  });

export function deleteButton(job, done) {
  async function remove() {
    if (confirm(`Delete “${nameOf(job)}” and its results for good?`)) {
      await request(`${INVERSIONS}/${job.id}`, { method: 'DELETE' });
      await done();
    }
  }
  return action('Delete', remove, { class: 'danger', 'aria-label': `Delete ${nameOf(job)}` });
}

/**
 * Repeats `step`, which resolves to the seconds until its next turn or to null for no more.
 * While the server is away, `notice` says so and the steps go on.
 */
export async function poll(step, notice, signal) {
  while (!signal.aborted) {
    let seconds = 3;
    try {
      seconds = await step();
      notice.textContent = '';
    } catch (error) {
      if (!error.mayPass) {
        throw error;
      }
      notice.textContent = `${error.message} Trying again…`;
    }
    if (seconds === null) {
      return;
    }
    await pause(seconds);
  }
}
