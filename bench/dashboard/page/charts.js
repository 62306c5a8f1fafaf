// A chart comes with a table of all that it shows, and the arrow keys step through its points.
'use strict';

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {(number | null)[]} values One for each label of the chart.
 * @property {string} colour
 * @property {(string | undefined)[]} [marks] What is wrong at a point.
 *
 * @typedef {object} Plot
 * @property {string} title
 * @property {'line' | 'bar'} type
 * @property {string} across What the labels are.
 * @property {(string | number)[]} labels
 * @property {string[]} [longLabels] The same in full.
 * @property {Series[]} series
 * @property {object} options Those of Chart.js.
 */

const palette = ['#2f6fd0', '#1a9c8b', '#8a5cd0', '#c98a12', '#6b8e23', '#c0569b'];
const red = '#d63a3a';
const grey = '#8b95a5';
/** @param {number} index */
const colourOf = index => palette[index % palette.length];

/** @param {object} [more] */
const categoryAxis = more => ({grid: {display: false}, ticks: {autoSkipPadding: 20, maxRotation: 0}, ...more});
/** @param {string} title */
const logAxis = title => ({
  type: 'logarithmic',
  title: {display: true, text: title},
  ticks: {
    maxRotation: 0,
    /** @param {number} tick */
    callback: tick => /^[13]e/.test(tick.toExponential()) ? tick.toLocaleString('en', {notation: 'compact'}) : null,
  },
});

/** @type {(plot: Plot, index: number) => string} */
const labelAt = (plot, index) => plot.longLabels?.[index] ?? plot.labels[index].toLocaleString('en');

/** @type {(series: Series, index: number) => string} */
function valueAt({values, marks}, index) {
  const value = values[index]?.toLocaleString('en') ?? '';
  return marks?.[index] ? `${value}, slower by ${marks[index]}` : value;
}

/** @param {Series} series */
function dataset({label, values, colour, marks}) {
  const dot = values.length > 60 ? 0 : 3;
  const colours = values.map((_, index) => marks?.[index] ? red : colour);
  return {
    label,
    data: values,
    borderColor: colour,
    backgroundColor: colour,
    spanGaps: true,
    clip: 8,
    pointStyle: values.map((_, index) => marks?.[index] ? 'triangle' : 'circle'),
    pointRadius: values.map((_, index) => marks?.[index] ? 7 : dot),
    pointBackgroundColor: colours,
    pointBorderColor: colours,
  };
}

/** @type {(plot: Plot, canvas: HTMLCanvasElement, readout: HTMLElement) => void} */
function draw(plot, canvas, readout) {
  /** @typedef {{datasetIndex: number, dataIndex: number}} Hovered */
  const callbacks = {
    /** @param {Hovered[]} points */
    title: ([point]) => labelAt(plot, point.dataIndex),
    /** @param {Hovered} point */
    label: ({datasetIndex, dataIndex}) =>
      `${plot.series[datasetIndex].label}: ${valueAt(plot.series[datasetIndex], dataIndex) || 'none'}`,
  };
  const legend = {display: plot.series.length > 1 || Boolean(plot.series[0].marks), labels: {boxWidth: 10, boxHeight: 10}};
  const drawn = new Chart(canvas, {
    type: plot.type,
    data: {labels: plot.labels, datasets: plot.series.map(dataset)},
    options: {...plot.options, plugins: {legend, tooltip: {callbacks}}},
  });

  const last = plot.labels.length - 1;
  let current = last;
  /** @param {ChartPoint[]} points */
  const highlight = points => {
    drawn.setActiveElements(points);
    drawn.tooltip.setActiveElements(points, {x: 0, y: 0});
    drawn.update();
  };
  /** @param {number} index */
  const show = index => {
    current = Math.min(Math.max(index, 0), last);
    const present = plot.series.filter(series => series.values[current] !== null);
    highlight(present.map(series => ({datasetIndex: plot.series.indexOf(series), index: current})));
    readout.textContent =
        `${labelAt(plot, current)}: ${present.map(series => `${series.label} ${valueAt(series, current)}`).join('; ')}`;
  };
  canvas.addEventListener('focus', () => show(current));
  canvas.addEventListener('blur', () => highlight([]));
  canvas.addEventListener('keydown', event => {
    const next = {
      ArrowLeft: current - 1, ArrowUp: current - 1, ArrowRight: current + 1, ArrowDown: current + 1, Home: 0, End: last,
    }[event.key];
    if (next !== undefined && !event.altKey) {
      event.preventDefault();
      show(next);
    }
  });
}

/**
 * A chart takes its size from the document, so it is drawn after its card has been added.
 * @type {(() => void)[]}
 */
const pendingCharts = [];

/** @param {Plot} plot */
function chart(plot) {
  if (!plot.series.length || !plot.labels.length)
    return false;
  const canvas = element('canvas', {tabIndex: 0, ariaLabel: plot.title, ariaRoleDescription: 'chart'});
  canvas.setAttribute('role', 'application');
  const readout = element('p', {className: 'spoken', ariaLive: 'polite'});
  pendingCharts.push(() => draw(plot, canvas, readout));
  const rows = plot.labels.map((_, index) => [labelAt(plot, index), ...plot.series.map(series => valueAt(series, index))]);
  return element('div', {className: 'card chart'}, element('h3', {}, plot.title),
                 element('div', {className: 'plot'}, canvas), readout,
                 fold('As a table', table([plot.across, ...plot.series.map(series => series.label)], rows, 'figures')));
}

function drawCharts() {
  const style = getComputedStyle(document.body);
  Chart.defaults.set({
    animation: false,
    maintainAspectRatio: false,
    color: style.getPropertyValue('--muted'),
    borderColor: style.getPropertyValue('--line'),
    interaction: {mode: 'index', intersect: false},
    elements: {line: {borderWidth: 2}},
    datasets: {bar: {maxBarThickness: 40, categoryPercentage: 1}},
  });
  pendingCharts.forEach(drawOne => drawOne());
}
