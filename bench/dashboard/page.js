// Draws the page from the JSON of PageData.cpp. Text enters the document only through `element`,
// which makes text nodes, so nothing that a program printed can become markup.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const lastNight = data.nights.at(-1);

const palette = ['#2f6fd0', '#1a9c8b', '#8a5cd0', '#c98a12', '#6b8e23', '#c0569b'];
const red = '#d63a3a';
const grey = '#8b95a5';

/** A finding of so many last nights counts against the headline until it is fixed. */
const recentNights = 7;
const staleSeconds = 2 * 24 * 3600;

// Building blocks

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const number = value => value.toLocaleString('en');
const compact = value => value.toLocaleString('en', {notation: 'compact', maximumSignificantDigits: 3});
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
const times = ratio => `${ratio.toFixed(2)}×`;
const milliseconds = seconds => number(Number((1e3 * seconds).toPrecision(3)));
const shortCommit = commit => commit.name.replace(/^([0-9a-f]{8})[0-9a-f]+/, '$1');
const byName = (a, b) => a.localeCompare(b, 'en', {numeric: true});
const note = text => element('p', {className: 'note'}, text);
const heading = (id, text) => element('h2', {id}, text);
const grid = (className, cards) => element('div', {className: `grid ${className}`}, cards);

function table(columns, rows) {
  const row = (tag, cells) => element('tr', {}, cells.map(cell => element(tag, {}, cell)));
  return rows.length > 0 &&
      element('div', {className: 'card table'},
              element('table', {}, row('th', columns), rows.map(cells => row('td', cells))));
}

/** A chart takes its size from the document, so it is drawn after its card has been added. */
const pendingCharts = [];

function chart(title, type, labels, datasets, options) {
  const canvas = element('canvas', {role: 'img', ariaLabel: title});
  const legend = {display: datasets.length > 1, labels: {boxWidth: 10, boxHeight: 10}};
  const plugins = {legend, ...options.plugins};
  pendingCharts.push(() => new Chart(canvas, {type, data: {labels, datasets}, options: {...options, plugins}}));
  return element('div', {className: 'card'}, element('h3', {}, title),
                 element('div', {className: 'plot'}, canvas));
}

const series = (label, points, colour, more) =>
    ({label, data: points, borderColor: colour, backgroundColor: colour, ...more});
const dotSize = count => count > 60 ? 0 : 3;
const categoryAxis = more =>
    ({grid: {display: false}, ticks: {autoSkipPadding: 20, maxRotation: 0}, ...more});
const logAxis = title => ({
  type: 'logarithmic',
  title: {display: true, text: title},
  ticks: {maxRotation: 0, callback: tick => /^[13]e/.test(tick.toExponential()) ? compact(tick) : null},
});

// Reading the data

const familyOf = name => name.split('/')[0];
const isKernel = name => familyOf(name) === 'output';
const isRealistic = name => ['programs', 'module'].includes(familyOf(name));
const namesOn = machine => Object.keys(machine.latest).sort(byName);
const lastSeen = finding => finding.nights.at(-1) ?? '';
const states = ['new', 'known', 'fixed'];
/** Findings that were stored without a culprit may share an ID. */
const anchorOf = finding => data.findings.find(other => other.id === finding.id) === finding
    ? finding.id : `${finding.id}-${data.findings.indexOf(finding)}`;
const coverage = run => run.all_edges ? 100 * run.edges / run.all_edges : null;
const latestFuzzRuns = () => [...new Map(data.fuzzing.map(run => [run.family, run])).values()];

function splitShare(night) {
  const variables = sum(Object.values(night.outcomes));
  return variables ? 100 * (night.outcomes.split ?? 0) / variables : null;
}

// Is anything wrong?

/** Each is {bad, text, link}; one that is not bad is a doubt. */
function concerns() {
  const found = [];
  const recent = data.nights.slice(-recentNights).map(night => night.date);
  for (const finding of data.findings) {
    if (finding.state === 'fixed' || !recent.includes(lastSeen(finding)))
      continue;
    const bad = finding.state === 'new';
    const detail = bad ? `new, in ${plural(finding.count, 'program')}` : `known, last seen on ${lastSeen(finding)}`;
    found.push({bad, text: `${finding.title}: ${detail}`, link: anchorOf(finding)});
  }
  for (const [index, machine] of data.machines.entries()) {
    const commit = machine.commits.at(-1);
    for (const [name, change] of Object.entries(commit.regressions)) {
      const text = `${name} is slower at ${shortCommit(commit)} on ${machine.name}: ${change}`;
      found.push({bad: true, text, link: `machine-${index}`});
    }
  }
  for (const run of latestFuzzRuns().filter(run => run.crashes > 0))
    found.push({text: `The fuzzer wrote ${plural(run.crashes, 'crash file')} on ${run.date}.`, link: 'fuzzing'});
  if (lastNight && !lastNight.verdicts.match)
    found.push({text: `No module matched its original on ${lastNight.date}.`, link: 'campaigns'});
  if (lastNight && Date.now() / 1e3 - lastNight.ended > staleSeconds)
    found.push({text: `No campaign has run since ${lastNight.date}.`, link: 'campaigns'});
  return found.sort((a, b) => Boolean(b.bad) - Boolean(a.bad));
}

function headline() {
  const card = (tone, title, ...body) =>
      element('section', {id: 'status', className: `card ${tone}`}, element('h2', {}, title), body);
  if (!lastNight && !data.machines.length && !data.fuzzing.length)
    return card('unsure', 'No data yet',
                'Run the nightly job, rm-struct-campaign run or rm-struct-bench --history, ' +
                    'and give their folders to rm-struct-dashboard.');
  const all = concerns();
  if (!all.length)
    return card('good', 'Nothing is wrong',
                lastNight ? 'No recent night has an open finding. '
                          : 'There is no campaign here. ',
                data.machines.length ? 'No regression at the latest commit.' : 'There is no benchmark here.');

  const shown = 6;
  const items = all.slice(0, shown).map(({text, link}) => element('a', {href: `#${link}`}, text));
  if (all.length > shown)
    items.push(`and ${all.length - shown} more below`);
  const list = element('ul', {}, items.map(item => element('li', {}, item)));
  const problems = all.filter(concern => concern.bad).length;
  return problems ? card('bad', `${plural(problems, 'problem')} to look at`, list)
                  : card('unsure', 'Nothing new is wrong', list);
}

function tiles() {
  const all = [];
  const add = (value, label) => all.push(
      element('div', {className: 'card tile'}, element('b', {}, value), element('span', {}, label)));
  if (lastNight) {
    add(number(lastNight.checked), `programs on ${lastNight.date}`);
    add(number(sum(data.nights.map(night => night.checked))), `in ${plural(data.nights.length, 'night')}`);
    if (splitShare(lastNight) !== null)
      add(`${splitShare(lastNight).toFixed(1)}%`, 'of struct variables split');
  }
  const covered = Math.max(...latestFuzzRuns().map(coverage));
  if (covered > 0)
    add(`${covered.toFixed(1)}%`, 'of the pass’s edges fuzzed');
  const machine = [...data.machines].sort((a, b) => byName(a.commits.at(-1).date, b.commits.at(-1).date)).at(-1);
  const addMean = (belongs, label) => {
    const logs = namesOn(machine).filter(belongs).map(name => Math.log(machine.latest[name].ratio));
    if (logs.length)
      add(times(Math.exp(sum(logs) / logs.length)), label);
  };
  if (machine) {
    addMean(isRealistic, 'the time of LLVM’s struct passes');
    addMean(isKernel, 'the run time of the original kernels');
  }
  return element('div', {id: 'tiles', className: 'grid'}, all);
}

// Benchmarks

function historyChart(title, machine, names) {
  const commits = machine.commits;
  const lines = names.map((name, index) => {
    const colour = palette[index % palette.length];
    const regressed = commits.map(commit => name in commit.regressions);
    const marks = regressed.map(slower => slower ? red : colour);
    return series(name, commits.map(commit => commit.ratios[name] ?? null), colour, {
      spanGaps: true,
      pointStyle: regressed.map(slower => slower ? 'triangle' : 'circle'),
      pointRadius: regressed.map(slower => slower ? 7 : dotSize(commits.length)),
      pointBackgroundColor: marks,
      pointBorderColor: marks,
    });
  });
  const callbacks = {
    afterTitle: ([point]) => commits[point.dataIndex].date,
    afterLabel: point => commits[point.dataIndex].regressions[point.dataset.label] ?? '',
  };
  return names.length > 0 && chart(title, 'line', commits.map(shortCommit), lines, {
    scales: {x: categoryAxis({offset: commits.length < 5}), y: {min: 0, suggestedMax: 1, grace: '5%'}},
    plugins: {tooltip: {callbacks}, legend: {labels: {boxWidth: 10, boxHeight: 10}}},
  });
}

function scalingCharts(machine) {
  const sized = namesOn(machine).filter(name => !isKernel(name) && familyOf(name) !== 'module');
  return [...new Set(sized.map(familyOf))].map(family => {
    const points = side => sized.filter(name => familyOf(name) === family).map(
        name => ({x: Number(name.split('/')[1]), y: 1e3 * machine.latest[name][side].seconds}));
    const lines = [series('rm-struct', points('ours'), palette[0]), series('stock', points('reference'), grey)];
    return chart(`Scaling: ${family}`, 'line', undefined, lines, {
      scales: {x: logAxis(family === 'programs' ? 'instructions' : family), y: logAxis('ms')},
    });
  });
}

function passTable(machine) {
  const rows = namesOn(machine).filter(isRealistic).map(name => {
    const {ours, reference, ratio, phases} = machine.latest[name];
    const longest = Object.entries(phases).sort((a, b) => b[1] - a[1]).slice(0, 3);
    return [
      name, number(ours.instructions), milliseconds(ours.seconds), times(ratio),
      (ours.bytes / 2 ** 20).toFixed(1), reference.bytes ? times(ours.bytes / reference.bytes) : '',
      longest.map(([phase, seconds]) => `${phase} ${Math.round(100 * seconds / sum(Object.values(phases)))}%`).join(', '),
    ];
  });
  return table(['Workload', 'Instructions', 'ms', 'of stock', 'Peak MiB', 'of stock', 'Longest phases'], rows);
}

function kernelTable(machine) {
  const rows = namesOn(machine).filter(isKernel).map(name => {
    const {ours, reference, ratio} = machine.latest[name];
    return [name, number(reference.instructions), number(ours.instructions), times(ratio)];
  });
  return table(['Kernel', 'Instructions, original', 'flattened', 'Run time'], rows);
}

function benchmarks(machine, index) {
  const names = namesOn(machine);
  const sweepsThatSlowed = names.filter(
      name => !isRealistic(name) && !isKernel(name) && machine.commits.some(commit => name in commit.regressions));
  return [
    heading(`machine-${index}`, `Benchmarks on ${machine.name}`),
    note(`${plural(machine.commits.length, 'commit')}. Lower is better. A red triangle marks a regression.`),
    grid('', [
      historyChart('Time against the stock pipeline', machine, names.filter(isRealistic)),
      historyChart('Run time against the original kernel', machine, names.filter(isKernel)),
      historyChart('Sweeps that have regressed', machine, sweepsThatSlowed),
    ]),
    passTable(machine), kernelTable(machine), element('p'), grid('small', scalingCharts(machine)),
  ];
}

// Campaigns

function campaigns() {
  if (!lastNight)
    return [heading('campaigns', 'Campaigns'), note('No campaign has run.')];
  const dates = data.nights.map(night => night.date);
  const perNight = (title, bars) => chart(title, 'bar', dates, bars, {
    scales: {x: categoryAxis({stacked: true}), y: {stacked: true, suggestedMax: 1, ticks: {precision: 0}}},
    plugins: {legend: {labels: {boxWidth: 10, boxHeight: 10}}},
  });
  const bars = (label, count, colour) => series(label, data.nights.map(count), colour);
  const verdictBars = (verdict, colour) => bars(verdict, night => night.verdicts[verdict] ?? null, colour);
  const faults = [...new Set(data.nights.flatMap(night => Object.keys(night.verdicts)))]
                     .filter(verdict => !['match', 'inconclusive'].includes(verdict)).sort();
  const faultColours = [red, '#e8833a', '#8a5cd0', '#c0569b', '#7a4a2b'];
  const faultBars = () => faults.map((verdict, index) => verdictBars(verdict, faultColours[index]));
  const modes = [...new Set(data.nights.flatMap(night => Object.keys(night.modes)))].sort();
  const reasons = Object.entries(lastNight.reasons).sort((a, b) => b[1] - a[1]).slice(0, 10);
  return [
    heading('campaigns', 'Campaigns'),
    grid('', [
      perNight('Programs per night', [
        bars('checked', night => night.checked, palette[0]),
        bars('set aside', night => night.programs - night.checked, grey),
      ]),
      perNight('Verdicts per night, by module',
               [verdictBars('match', palette[1]), verdictBars('inconclusive', grey), ...faultBars()]),
      modes.length > 0 && perNight('Modules per night, by mode', modes.map(
          (mode, index) => bars(mode, night => night.modes[mode] ?? null, palette[index % palette.length]))),
      // Beside thousands of matches, one failure would be invisible.
      faults.length > 0 && perNight('Failures per night', faultBars()),
      chart('Struct variables split, %', 'line', dates,
            [series('split', data.nights.map(splitShare), palette[1], {pointRadius: dotSize(dates.length), clip: 4})],
            {scales: {x: categoryAxis({offset: true}), y: {suggestedMin: 90, max: 100}}}),
      reasons.length > 0 &&
          chart(`Why variables were merged or packed on ${lastNight.date}`, 'bar', reasons.map(([code]) => code),
                [series('variables', reasons.map(([, count]) => count), palette[3])], {
                  indexAxis: 'y',
                  interaction: {axis: 'y'},
                  scales: {x: {ticks: {precision: 0}}, y: {grid: {display: false}, ticks: {autoSkip: false}}},
                }),
    ]),
    table(['Mode', `Modules on ${lastNight.date}`, 'In all'], modes.map(mode => [
      mode, number(lastNight.modes[mode] ?? 0), number(sum(data.nights.map(night => night.modes[mode] ?? 0))),
    ])),
  ];
}

function fuzzing() {
  if (!data.fuzzing.length)
    return [heading('fuzzing', 'Fuzzer'), note('The fuzzer has not run.')];
  const dates = [...new Set(data.fuzzing.map(run => run.date))];
  const perFamily = (summarise, more) => latestFuzzRuns().map(({family}, index) => series(family, dates.map(date => {
    const runs = data.fuzzing.filter(run => run.family === family && run.date === date);
    return runs.length ? summarise(runs) : null;
  }), palette[index % palette.length], more));
  const rows = data.fuzzing.slice(-10).reverse().map(run => [
    run.date, run.family, number(run.seconds), number(run.executions),
    `${number(run.edges)} of ${number(run.all_edges)}`, number(run.corpus), number(run.crashes),
  ]);
  return [
    heading('fuzzing', 'Fuzzer'),
    grid('', [
      chart('Edges of the pass covered, %', 'line', dates,
            perFamily(runs => coverage(runs.at(-1)), {spanGaps: true, pointRadius: dotSize(dates.length)}),
            {scales: {x: categoryAxis({offset: true}), y: {min: 0, max: 100}}}),
      chart('Executions per day', 'bar', dates, perFamily(runs => sum(runs.map(run => run.executions))),
            {scales: {x: categoryAxis({stacked: true}), y: {stacked: true, ticks: {precision: 0}}}}),
    ]),
    table(['Date', 'Family', 'Seconds', 'Executions', 'Edges', 'Corpus', 'Crash files'], rows),
  ];
}

// Findings

function facts(finding) {
  // Any other scheme could run a script.
  const link = /^https?:\/\//.test(finding.link) ? element('a', {href: finding.link}, finding.link) : finding.link;
  const origin = [finding.generator, finding.family !== finding.generator && finding.family, finding.recipe];
  const all = {
    ID: finding.id,
    Link: link,
    Culprit: finding.culprit,
    Pipeline: finding.pipeline,
    Mode: finding.mode,
    Commit: finding.commit || 'unknown',
    Seed: finding.generator === 'file' ? 'none: it came from a file'
                                       : `${finding.seed} (${origin.filter(Boolean).join(', ')})`,
    Seen: [...new Set([finding.nights[0], lastSeen(finding)])].join(' to '),
  };
  return element('dl', {}, Object.entries(all).map(
      ([name, value]) => value && [element('dt', {}, name), element('dd', {}, value)]));
}

function findings() {
  const urgentFirst = [...data.findings].sort((a, b) => states.indexOf(a.state) - states.indexOf(b.state) ||
                                                        byName(lastSeen(b), lastSeen(a)) || b.count - a.count);
  const block = (title, text) => text && element('div', {}, element('h3', {}, title), element('pre', {}, text));
  const entries = urgentFirst.map((finding, index) => element(
      'details', {id: anchorOf(finding), className: finding.state, open: index === 0 && finding.state === 'new'},
      element('summary', {}, element('span', {className: 'state'}, finding.state), ' ', element('b', {}, finding.title),
              ` · ${plural(finding.count, 'program')} in ${plural(finding.nights.length, 'night')}`),
      facts(finding), block('What happens', finding.description), block('Replay', finding.replay),
      grid('', [block(`IR before, ${plural(finding.lines, 'line')}${finding.reduction}`, finding.before),
                block('IR after', finding.after)]),
      grid('', [block('Source', finding.source), block('Test bench', finding.bench)])));
  const counts = states.map(state => `${number(data.findings.filter(finding => finding.state === state).length)} ${state}`);
  return [heading('findings', 'Findings'), note(entries.length ? `${counts.join(', ')}.` : 'None.'), entries];
}

// The page

function openLinkedFinding() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement)
    target.open = true;
}

const style = getComputedStyle(document.body);
Chart.defaults.set({
  animation: false,
  maintainAspectRatio: false,
  color: style.getPropertyValue('--muted'),
  borderColor: style.getPropertyValue('--line'),
  interaction: {mode: 'index', intersect: false},
  elements: {line: {borderWidth: 2}},
  datasets: {bar: {maxBarThickness: 40, categoryPercentage: 1, barPercentage: data.nights.length > 60 ? 1 : 0.8}},
});

document.getElementById('written').textContent =
    `Version ${data.version}, written ${new Date(1e3 * data.written).toLocaleString('sv')}`;
document.querySelector('main').replaceWith(element(
    'main', {}, headline(), tiles(),
    data.machines.length ? data.machines.map(benchmarks)
                         : [heading('benchmarks', 'Benchmarks'), note('No benchmark has been recorded.')],
    campaigns(), fuzzing(), findings()));
pendingCharts.forEach(draw => draw());
addEventListener('hashchange', openLinkedFinding);
openLinkedFinding();
