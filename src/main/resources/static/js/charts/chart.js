// What all charts share: their life in the page, colours, axes, tooltips and legends.
import { init } from '../../webjars/echarts/dist/echarts.esm.min.js';
import { h } from '../widgets/dom.js';
import { number } from '../widgets/format.js';

/** Blue and orange after Okabe and Ito, which stay apart under each kind of colour blindness. */
export const COLOURS = {
  posterior: '#0072b2',
  prior: '#d98200',
  ink: '#1c2733',
  muted: '#566575',
  rule: '#e4e9ef',
};

export const SERIES_COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#1c2733'];

/** Draws once it has a size, again when that changes, and frees its canvas when it leaves. */
class Chart extends HTMLElement {
  #observer = new ResizeObserver(() => this.redraw());
  echarts = null;

  connectedCallback() {
    this.#observer.observe(this);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
    this.echarts?.dispose();
    this.echarts = null;
  }

  redraw() {
    if (this.clientWidth === 0) {
      return;
    }
    if (!this.echarts) {
      this.echarts = init(this);
      this.listen?.(this.echarts);
    } else if (
      this.echarts.getWidth() !== this.clientWidth ||
      this.echarts.getHeight() !== this.clientHeight
    ) {
      this.echarts.resize();
    }
    const textStyle = { fontFamily: getComputedStyle(this).fontFamily };
    this.echarts.setOption({
      animation: false,
      useUTC: true,
      textStyle,
      ...this.option(this.clientWidth, this.clientHeight),
    });
  }
}
customElements.define('backwind-chart', Chart);

/** `option` gives the ECharts option for a width and height; `listen` may add handlers. */
export function chart(attributes, option, listen) {
  return Object.assign(h('backwind-chart', { role: 'img', ...attributes }), { option, listen });
}

/** Ends that `more` fixes are seldom round numbers, so they get no label. */
export const valueAxis = (name, { axisLabel, ...more } = {}) => ({
  type: 'value',
  scale: true,
  name,
  nameLocation: 'middle',
  nameGap: 28,
  nameTextStyle: { color: COLOURS.muted },
  axisLine: { show: false, onZero: false },
  axisTick: { show: false },
  axisLabel: {
    color: COLOURS.muted,
    hideOverlap: true,
    padding: [0, 4],
    ...('max' in more && { showMinLabel: false, showMaxLabel: false }),
    formatter: (value) => number(value, 10),
    ...axisLabel,
  },
  splitLine: { lineStyle: { color: COLOURS.rule } },
  ...more,
});

/** The ends of an axis that just holds these values. */
export const padded = (low, high) =>
  high > low ? { min: low - 0.05 * (high - low), max: high + 0.05 * (high - low) } : {};

/** `lines` gives a heading and [label, text] pairs. ECharts would read a string as markup. */
export const tooltip = (trigger, lines) => ({
  trigger,
  confine: true,
  transitionDuration: 0,
  formatter(hit) {
    const [heading, ...pairs] = lines(hit);
    const pair = ([label, text]) => h('div', {}, h('span', { class: 'note' }, label), h('span', {}, text));
    return h('div', { class: 'tip' }, h('strong', {}, heading), pairs.map(pair));
  },
});

/** Each entry is a shape that the style sheet knows, a colour and a text. */
export const legend = (entries) =>
  h(
    'ul',
    { class: 'legend' },
    entries
      .filter(Boolean)
      .map(([shape, colour, text]) => h('li', {}, h('i', { class: shape, style: `color: ${colour}` }), text)),
  );

/** Calls the handler that `keys` has for a key pressed by itself. */
export const onKeys = (keys) => (event) => {
  if (Object.hasOwn(keys, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    keys[event.key](event);
  }
};
