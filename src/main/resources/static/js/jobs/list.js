// The front page: every job, with live progress.
import { INVERSIONS, json } from '../server/api.js';
import { button, fill, h, menu, note, title } from '../widgets/dom.js';
import { action, fault } from '../widgets/later.js';
import { exampleButton } from './example.js';
import { JobRow } from './row.js';
import { STATUSES, isActive, poll } from './status.js';

const PAGE = 50;
const LONGEST_PAGE = 1000;

const welcome = () =>
  h(
    'section',
    { class: 'welcome' },
    title('Emissions, from what the air has measured'),
    h(
      'p',
      {},
      'Give Backwind observations, their sensitivity to each source, and a prior. ',
      'It gives back the emissions, their uncertainty, and how far the answer can be trusted.',
    ),
    h(
      'div',
      { class: 'controls' },
      exampleButton(),
      h('a', { class: 'button', href: '#/new' }, 'Submit a job'),
    ),
  );

async function fetchJobs(filter, wanted, signal) {
  const jobs = [];
  let cursor;
  do {
    const query = { ...filter, cursor, limit: Math.min(LONGEST_PAGE, wanted - jobs.length) };
    const given = Object.entries(query).filter(([, value]) => value);
    const page = await json(`${INVERSIONS}?${new URLSearchParams(given)}`, { signal });
    jobs.push(...page.items);
    cursor = page.next;
  } while (cursor && jobs.length < wanted);
  return { jobs, more: Boolean(cursor) };
}

export function listView(signal) {
  const filter = {};
  const chosen = new Set();
  let rows = new Map();
  let wanted = PAGE;
  let latest = 0;

  const body = h('tbody');
  const empty = note('Loading…');
  const notice = h('div', { role: 'status', class: 'note' });
  const older = action('Show older jobs', () => refresh((wanted += PAGE)), { hidden: true });
  const compare = button('Compare ticked jobs', () => (location.hash = `#/compare/${[...chosen]}`), {
    disabled: true,
  });

  function choose(id, ticked) {
    chosen[ticked ? 'add' : 'delete'](id);
    compare.disabled = chosen.size < 2;
  }

  // Rows are updated in place, so that the keyboard's focus survives.
  function show(jobs) {
    const before = rows;
    rows = new Map(
      jobs.map((job) => [job.id, before.get(job.id) ?? new JobRow(job, chosen, choose, refresh)]),
    );
    before.forEach((row, id) => rows.has(id) || row.element.remove());
    jobs.forEach((job, i) => {
      const row = rows.get(job.id);
      row.update(job);
      if (body.children[i] !== row.element) {
        body.insertBefore(row.element, body.children[i] ?? null);
      }
    });
    list.hidden = jobs.length === 0;
    empty.hidden = jobs.length > 0;
    fill(
      empty,
      filter.name || filter.status ? 'No job matches.' : 'No jobs yet. The example takes a few seconds.',
    );
  }

  async function refresh() {
    const turn = ++latest;
    const { jobs, more } = await fetchJobs(filter, wanted, signal);
    if (turn === latest) {
      show(jobs);
      older.hidden = !more;
    }
    return jobs.some(isActive) ? 0.7 : 3;
  }

  function narrow(change) {
    Object.assign(filter, change);
    refresh().catch((error) => fill(notice, error.message));
  }

  const headings = ['Compare', 'Name', 'Status', 'Submitted', 'Took', 'Actions'];
  const list = h(
    'table',
    { class: 'jobs', hidden: true },
    h(
      'thead',
      {},
      h(
        'tr',
        {},
        headings.map((heading) => h('th', { scope: 'col' }, heading)),
      ),
    ),
    body,
  );
  const watch = () =>
    poll(refresh, notice, signal).catch((error) =>
      fill(notice, fault(error.message, ' ', button('Try again', watch))),
    );
  watch();

  const search = h('input', { type: 'search', oninput: () => narrow({ name: search.value }) });
  const statuses = menu('Status', ['any', ...STATUSES], (i) => narrow({ status: STATUSES[i - 1] }));
  return [
    welcome(),
    h(
      'section',
      { class: 'card' },
      h('div', { class: 'controls' }, h('h2', {}, 'Jobs'), h('label', {}, 'Name', search), statuses, compare),
      notice,
      h('div', { class: 'scroll' }, list),
      empty,
      older,
    ),
  ];
}
