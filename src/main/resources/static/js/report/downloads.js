// Files are fetched and then saved, since a plain link can neither send a token nor wait.
import { card, h, menu, note } from '../widgets/dom.js';
import { action, later } from '../widgets/later.js';

const FORMATS = ['npy', 'csv', 'json'];
const KEPT_MILLISECONDS = 60_000;

async function save({ job, server }, path, name) {
  const href = URL.createObjectURL(await server.blob(path));
  h('a', { href, download: `backwind-${job.id.slice(0, 8)}-${name}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MILLISECONDS);
}

async function arrayChooser(report) {
  const arrays = await report.server.json('arrays');
  let [{ name }, format] = [arrays[0], FORMATS[0]];
  return h(
    'div',
    { class: 'controls' },
    menu(
      'Array',
      arrays.map((array) => `${array.name} (${array.shape.join(' × ')})`),
      (i) => ({ name } = arrays[i]),
    ),
    menu('Format', FORMATS, (i) => (format = FORMATS[i])),
    action('Download array', () =>
      save(report, `arrays/${encodeURIComponent(name)}?format=${format}`, `${name}.${format}`),
    ),
  );
}

function provenance({ version, seed, files }) {
  const entries = [
    ['Backwind', version],
    ['Seed', seed],
    ...Object.entries(files).map(([name, hash]) => [name, `SHA-256 ${hash}`]),
  ];
  const entry = ([name, value]) => [h('dt', {}, name), h('dd', {}, h('code', {}, String(value)))];
  return h(
    'details',
    {},
    h('summary', {}, 'Provenance'),
    h('dl', { class: 'provenance' }, entries.map(entry)),
  );
}

export function downloads(report) {
  const { grid, design } = report.outline;
  const files = [
    ['Summary (CSV)', 'result.csv', 'summary.csv', 'One row for each element'],
    ['Everything (netCDF)', 'result.nc', 'result.nc', 'For xarray and ArviZ'],
    ['Result (JSON)', 'result', 'result.json', 'As the API gives it'],
    ['Job and data (zip)', 'bundle', 'bundle.zip', 'To rerun on any server'],
    grid && ['PARIS flux', 'paris/flux.nc', 'paris-flux.nc', 'Maps and country totals'],
    grid &&
      !design && [
        'PARIS concentration',
        'paris/concentration.nc',
        'paris-concentration.nc',
        'The series at each site',
      ],
  ].filter(Boolean);
  const item = ([text, path, name, remark]) =>
    h(
      'li',
      {},
      action(text, () => save(report, path, name)),
      note(remark),
    );
  return card(
    null,
    h('ul', { class: 'downloads' }, files.map(item)),
    later(() => arrayChooser(report)),
    provenance(report.result.provenance),
  );
}
