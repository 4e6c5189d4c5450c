// The form for a new job: its document, which can be edited in place, and its data files.
import { submit } from '../server/api.js';
import { button, card, fill, h, note, title } from '../widgets/dom.js';
import { number, plural, prefixed } from '../widgets/format.js';
import { action } from '../widgets/later.js';
import { loadExample } from './example.js';
import { faultsInJob } from './faults.js';
import { addressOf } from './status.js';

/** A longer text would make the editor crawl, so it is sent as it is. */
const EDITABLE_CHARACTERS = 500_000;

function size(bytes) {
  const { units, factor } = prefixed(bytes, ['B', 'kB', 'MB', 'GB'], 'B');
  return `${number(bytes * factor, 2)} ${units}`;
}

export function submitView() {
  const data = new Map();
  let longJob = null;
  const editor = h('textarea', { id: 'job-text', rows: 22, spellcheck: 'false' });
  const attached = h('ul', { class: 'attached' });
  const answer = h('div', { tabindex: -1 });

  function setJob(text) {
    longJob = text.length > EDITABLE_CHARACTERS ? text : null;
    editor.value = longJob ? '' : text;
    editor.disabled = longJob !== null;
    editor.placeholder = longJob ? 'This job is too long to edit here. It will be sent as it is.' : '{ … }';
  }

  function attach(files) {
    files.forEach((file) => data.set(file.name, file));
    const detach = (name) => data.delete(name) && attach([]);
    const item = ({ name, size: bytes }) =>
      h(
        'li',
        {},
        h('span', {}, name, ' ', h('span', { class: 'note' }, size(bytes))),
        button('Remove', () => detach(name), { 'aria-label': `Remove ${name}` }),
      );
    fill(attached, [...data.values()].map(item));
  }

  async function take(files) {
    const job = files.find((file) => /\.json$/i.test(file.name));
    attach(files.filter((file) => file !== job));
    if (job) {
      setJob(await job.text());
    }
  }

  async function startFromExample() {
    const { job, files } = await loadExample();
    setJob(job);
    attach(files);
  }

  async function send() {
    const text = longJob ?? editor.value;
    fill(answer, h('p', { class: 'waiting', role: 'status' }, 'Sending and checking…'));
    try {
      location.hash = addressOf(await submit(text, [...data.values()]));
    } catch (error) {
      const faults = error.errors?.length > 0 ? error.errors : [{ detail: error.message }];
      fill(
        answer,
        card(null, h('h2', {}, `Not accepted: ${plural(faults.length, 'fault')}`), faultsInJob(text, faults)),
      );
      answer.focus();
    }
  }

  // Emptied after each choice, so that a file that has been corrected can be chosen again.
  const picker = h('input', {
    type: 'file',
    multiple: true,
    onchange: () => take([...picker.files]).then(() => (picker.value = '')),
  });
  function drop(event) {
    event.preventDefault();
    take([...event.dataTransfer.files]);
  }

  setJob('');
  const form = card(
    null,
    h(
      'label',
      { class: 'drop' },
      h('strong', {}, 'Choose the job file and its data'),
      ' or drop them here',
      picker,
    ),
    note('The .json file is the job. It names each data file (CSV, netCDF, npy or npz) by its file name.'),
    attached,
    h('label', { for: 'job-text' }, 'Job'),
    editor,
    h(
      'div',
      { class: 'controls' },
      action('Submit', send, { class: 'primary' }),
      action('Start from the example', startFromExample),
    ),
  );
  return [
    title('New job'),
    h(
      'div',
      { class: 'submission', ondragover: (event) => event.preventDefault(), ondrop: drop },
      form,
      answer,
    ),
  ];
}
