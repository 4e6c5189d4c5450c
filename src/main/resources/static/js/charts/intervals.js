// A forest plot: one row for each estimate, with its intervals along a common axis.
import { exists } from '../widgets/format.js';
import { COLOURS, chart, padded, tooltip, valueAxis } from './chart.js';

// As in the style sheet's tables, so that a table beside the chart lines up with it.
const HEAD_HEIGHT = 50;
const ROW_HEIGHT = 40;
const CHARACTER_WIDTH = 7.5;

/** The prior, as a mark. Only its moments are known, so it gets no 95% interval. */
export const priorMark = ({ priorMean, priorSd }) => ({
  colour: COLOURS.prior,
  hollow: true,
  centre: priorMean,
  inner: [priorMean - priorSd, priorMean + priorSd],
});

export const posteriorMark = (estimate) => ({
  colour: COLOURS.posterior,
  centre: estimate.mean,
  inner: estimate.inner,
  outer: estimate.outer,
});

function shapes({ colour, hollow, centre, inner, outer }, x, y) {
  const bar = (ends, lineWidth) =>
    ends?.every(exists) && {
      type: 'line',
      shape: { x1: x(ends[0]), x2: x(ends[1]), y1: y, y2: y },
      style: { stroke: colour, lineWidth, opacity: hollow ? 0.6 : 1 },
    };
  const dot = exists(centre) && {
    type: 'circle',
    shape: { cx: x(centre), cy: y, r: 4.5 },
    style: { fill: hollow ? '#fff' : colour, stroke: colour, lineWidth: 1.5 },
  };
  return [bar(outer, 1.5), bar(inner, 4.5), dot];
}

/**
 * Each row has a `label`, `marks`, the `lines` of its tooltip and perhaps a `reference` value,
 * which is drawn as a dashed line across it.
 */
export function intervalChart(rows, axisName) {
  const data = rows.map((row, i) => {
    const values = [
      row.reference,
      ...row.marks.flatMap((mark) => [mark.centre, mark.inner, mark.outer].flat()),
    ].filter(exists);
    return values.length > 0 ? [Math.min(...values), Math.max(...values), i] : [NaN, NaN, i];
  });

  function renderItem({ dataIndex, coordSys }, api) {
    const { marks, reference } = rows[dataIndex];
    const x = (value) => api.coord([value, dataIndex])[0];
    const middle = coordSys.y + (dataIndex + 0.5) * ROW_HEIGHT;
    const top = middle - ROW_HEIGHT / 2;
    const children = [
      {
        type: 'rect',
        shape: { x: coordSys.x, y: top, width: coordSys.width, height: ROW_HEIGHT },
        style: { fill: 'transparent' },
      },
      exists(reference) && {
        type: 'line',
        shape: { x1: x(reference), x2: x(reference), y1: top, y2: top + ROW_HEIGHT },
        style: { stroke: COLOURS.ink, lineDash: [3, 3] },
      },
      ...marks.flatMap((mark, k) => shapes(mark, x, middle + 13 * (k - (marks.length - 1) / 2))),
    ];
    return { type: 'group', children: children.filter(Boolean) };
  }

  const ends = data.flatMap((row) => row.slice(0, 2)).filter(exists);
  const range = padded(Math.min(...ends), Math.max(...ends));
  const longest = Math.max(...rows.map((row) => row.label.length));
  const attributes = {
    'aria-label': `${axisName}: intervals, as in the table`,
    style: `height: ${rows.length * ROW_HEIGHT + HEAD_HEIGHT}px`,
  };
  return chart(attributes, (width) => {
    const labelWidth = Math.min(0.4 * width, 8 + CHARACTER_WIDTH * longest);
    return {
      grid: { left: labelWidth + 20, right: 28, top: HEAD_HEIGHT, bottom: 0 },
      xAxis: valueAxis(axisName, {
        position: 'top',
        ...range,
        splitNumber: Math.max(2, Math.round((width - labelWidth) / 90)),
      }),
      yAxis: {
        type: 'category',
        inverse: true,
        // By position, since labels may repeat.
        data: rows.map((_, i) => i),
        axisLine: { show: false },
        axisTick: { show: false },
        axisLabel: {
          color: COLOURS.ink,
          fontSize: 13,
          interval: 0,
          margin: 14,
          width: labelWidth,
          overflow: 'truncate',
          formatter: (i) => rows[i].label,
        },
      },
      tooltip: tooltip('item', ({ dataIndex }) => [rows[dataIndex].label, ...rows[dataIndex].lines]),
      series: [{ type: 'custom', renderItem, data, encode: { x: [0, 1], y: 2 } }],
    };
  });
}
