// Prints a job in outline, with each fault under the field that its JSON pointer names.
import { h } from '../widgets/dom.js';
import { count } from '../widgets/format.js';
import { fault } from '../widgets/later.js';

const WIDTH = 90;
const SHORT_LIST = 12;

const isBranch = (value) => typeof value === 'object' && value !== null;

const steps = (pointer) =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

/** The service also takes the bare NaN and Infinity that Python writes. */
function parse(text) {
  const quoted = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)/g, (all, bare) =>
    bare ? `"${bare}"` : all,
  );
  try {
    return JSON.parse(quoted);
  } catch {
    return null;
  }
}

function brief(value) {
  const shorten = (_, part) =>
    Array.isArray(part) && part.length > SHORT_LIST
      ? [...part.slice(0, 3), `… ${count(part.length)} in all`]
      : part;
  const text = JSON.stringify(value, shorten, 1).replace(/,\n */g, ', ').replace(/\n */g, '');
  return text.length > WIDTH ? `${text.slice(0, WIDTH)} …` : text;
}

/** A fault whose field is missing stays with the nearest field around it. */
function field(prefix, value, faults, depth) {
  const inside = (each) =>
    isBranch(value) && each.path.length > depth && Object.hasOwn(value, each.path[depth]);
  const own = faults.filter((each) => !inside(each));
  const deeper = faults.filter(inside);
  const line = (text) =>
    h(
      'div',
      { class: own.length > 0 && 'faulty' },
      h('code', {}, prefix + text),
      own.map((each) => fault(each.detail)),
    );
  if (deeper.length === 0 && depth > 0) {
    return line(brief(value));
  }
  const list = Array.isArray(value);
  const keys = list ? [...new Set(deeper.map((each) => each.path[depth]))] : Object.keys(value);
  const children = keys.map((key) =>
    field(
      list ? `item ${key}: ` : `${JSON.stringify(key)}: `,
      value[key],
      deeper.filter((each) => each.path[depth] === key),
      depth + 1,
    ),
  );
  return [line(list ? '[' : '{'), h('div', { class: 'nested' }, children), h('code', {}, list ? ']' : '}')];
}

/** `text` is the job as it was sent. If it cannot be read, the faults stand alone. */
export function faultsInJob(text, faults) {
  const job = parse(text);
  if (!isBranch(job) || !faults.some((each) => each.pointer)) {
    return faults.map((each) => fault(each.pointer ? `${each.pointer}: ` : '', each.detail));
  }
  const located = faults.map(({ pointer, detail }) => ({ path: steps(pointer ?? ''), detail }));
  return h('div', { class: 'outline' }, field('', job, located, 0));
}
