// Calls to the service. Paths are relative, so that the page also works under a proxy's prefix.
import { parseNpy } from './npy.js';
import { replaceToken, token } from './token.js';

export const INVERSIONS = 'v1/inversions';

/** A refusal, or with status 0 no answer at all. `errors` are the faults of an RFC 9457 problem. */
export class Problem extends Error {
  constructor(status, { detail, errors }) {
    super(detail ?? `The server answered ${status}.`);
    this.status = status;
    this.errors = errors ?? [];
  }

  get mayPass() {
    return this.status === 0 || this.status >= 500;
  }
}

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

export async function request(path, options = {}) {
  const sent = token();
  const headers = { ...options.headers, ...(sent && { Authorization: `Bearer ${sent}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Problem(0, { detail: 'The server cannot be reached.' });
  });
  if (response.status === 401) {
    await replaceToken(sent);
    return request(path, options);
  }
  if (!response.ok) {
    throw new Problem(response.status, await response.json().catch(() => ({})));
  }
  return response;
}

export const json = async (path, options) => (await request(path, options)).json();

/** Posts a job, as text or a file, with the files that it names. Resolves to its status. */
export function submit(job, files) {
  const body = new FormData();
  body.append('job', new Blob([job], { type: 'application/json' }), 'job.json');
  files.forEach((file) => body.append('file', file));
  return json(INVERSIONS, { method: 'POST', body });
}

/** What can be fetched about one job, until `signal` aborts. */
export function inversion(id, signal) {
  const root = `${INVERSIONS}/${id}`;

  // A costly answer is queued, with 202. Short waits leave the browser connections for the rest.
  async function get(path) {
    for (;;) {
      const response = await request(`${root}/${path}`, { signal, headers: { Prefer: 'wait=2' } });
      if (response.status !== 202) {
        return response;
      }
      await pause(Number(response.headers.get('Retry-After') ?? 1));
    }
  }

  const npy = async (path) => parseNpy(await (await get(path)).arrayBuffer());
  return {
    status: (wait = 0) => json(root, { signal, headers: wait ? { Prefer: `wait=${wait}` } : {} }),
    json: async (path) => (await get(path)).json(),
    blob: async (path) => (await get(path)).blob(),
    array: async (name) => (await npy(`arrays/${encodeURIComponent(name)}?format=npy`)).values,
    trace: (name, element) => npy(`trace?${new URLSearchParams({ name, element })}`),
  };
}
