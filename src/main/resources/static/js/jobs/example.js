import { request, submit } from '../server/api.js';
import { action } from '../widgets/later.js';
import { addressOf } from './status.js';

const FOLDER = 'examples/methane/';

const fetchFile = async (name) => new File([await (await request(FOLDER + name)).blob()], name);

/** The example's job as text, and the files that it names. */
export async function loadExample() {
  const job = await (await request(`${FOLDER}job.json`)).text();
  const names = new Set();
  JSON.parse(job, (key, value) => (key === 'file' ? names.add(value) : value));
  return { job, files: await Promise.all([...names].map(fetchFile)) };
}

export function exampleButton() {
  async function run() {
    const { job, files } = await loadExample();
    location.hash = addressOf(await submit(job, files));
  }
  return action('Run the example', run, { class: 'primary' });
}
