// Shows the view that the address names. A view's signal aborts when the visitor leaves it.
import { compareView } from './compare.js';
import { jobView } from './jobs/job.js';
import { listView } from './jobs/list.js';
import { submitView } from './jobs/submit.js';
import { h } from './widgets/dom.js';
import { later } from './widgets/later.js';

const main = document.querySelector('main');
let visit;

function view(signal) {
  const [, page, ids = ''] = location.hash.split('/');
  const named = ids.split(',').map(encodeURIComponent);
  switch (page) {
    case 'new':
      return submitView();
    case 'jobs':
      return jobView(named[0], signal);
    case 'compare':
      return compareView(named, signal);
    default:
      return listView(signal);
  }
}

function show() {
  visit?.abort();
  visit = new AbortController();
  main.replaceChildren(
    h(
      'div',
      { class: 'view' },
      later(() => view(visit.signal)),
    ),
  );
  scrollTo(0, 0);
}

addEventListener('hashchange', () => {
  show();
  main.focus({ preventScroll: true });
});
show();
