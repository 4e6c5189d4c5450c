import { SERIES_COLOURS, chart, valueAxis } from './chart.js';
import { outline, runs } from './downsample.js';

const RUNS_IN_A_CHAIN = 120;

/** `draws` is chain × draw. */
export function traceChart({ shape: [chains, length], values }, yName) {
  const x = Float64Array.from({ length }, (_, i) => i + 1);
  const shown = runs(x, 1, length, RUNS_IN_A_CHAIN);
  const series = Array.from({ length: chains }, (_, chain) => {
    const y = values.subarray(chain * length, (chain + 1) * length);
    return {
      type: 'line',
      data: shown.flatMap((run) => outline(y, run)).map((i) => [x[i], y[i]]),
      color: SERIES_COLOURS[chain % SERIES_COLOURS.length],
      lineStyle: { width: 0.8, opacity: chains > 4 ? 0.4 : 0.7 },
      symbol: 'none',
      silent: true,
    };
  });
  return chart({ class: 'trace', 'aria-label': `${yName}: the draws of each chain` }, () => ({
    grid: { left: 80, right: 16, top: 10, bottom: 46 },
    xAxis: valueAxis('Draw (number in its chain)', {
      min: 0,
      max: length,
      minInterval: 1,
      splitLine: { show: false },
    }),
    yAxis: valueAxis(yName, { nameGap: 64, splitNumber: 4 }),
    series,
  }));
}
