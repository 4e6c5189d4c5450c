// Cuts a long series to what a screen can show, without losing a peak.

/** The first position at which the ascending `x` is at least `value`. */
export function lowerBound(x, value) {
  let [low, high] = [0, x.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = x[middle] < value ? [middle + 1, high] : [low, middle];
  }
  return low;
}

/**
 * Splits the positions with `x` from `from` to `to`, and one more on each side, into runs
 * [start, end) that span at most 1 / `most` of that range. Few enough positions are a run each.
 */
export function runs(x, from, to, most) {
  const first = Math.max(0, lowerBound(x, from) - 1);
  const last = Math.min(x.length, lowerBound(x, to + Math.abs(to) * Number.EPSILON) + 1);
  const width = last - first <= 2 * most ? -1 : (to - from) / most;
  const found = [];
  for (let start = first, end = first; start < last; start = end) {
    do {
      end++;
    } while (end < last && x[end] - x[start] <= width);
    found.push([start, end]);
  }
  return found;
}

/** The positions of the least and greatest finite `y` in a run; none if there is no such value. */
export function extremes(y, [start, end]) {
  let [least, greatest] = [-1, -1];
  for (let i = start; i < end; i++) {
    if (Number.isFinite(y[i])) {
      least = least < 0 || y[i] < y[least] ? i : least;
      greatest = greatest < 0 || y[i] > y[greatest] ? i : greatest;
    }
  }
  return least < 0 ? [] : [least, greatest];
}

/** Those positions once each, and in order. */
export const outline = (y, run) => [...new Set(extremes(y, run))].sort((a, b) => a - b);

/** The extremes of a run and a few positions between, so that a cloud of dots keeps its inside. */
export function cloud(y, [start, end]) {
  const between = [0.2, 0.5, 0.8].map((share) => Math.floor(start + share * (end - start)));
  return [...new Set([...extremes(y, [start, end]), ...between.filter((i) => Number.isFinite(y[i]))])];
}

/** Groups runs into stretches, which end where `x` skips more than `gap`. */
export function stretches(x, all, gap) {
  const found = [];
  all.forEach((run, i) => {
    if (i === 0 || x[run[0]] - x[run[0] - 1] > gap) {
      found.push([]);
    }
    found.at(-1).push(run);
  });
  return found;
}

export function medianStep(x) {
  const steps = x
    .slice(1)
    .map((value, i) => value - x[i])
    .filter((step) => step > 0)
    .sort();
  return steps[steps.length >> 1] ?? 1;
}
