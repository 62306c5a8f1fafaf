// The rest of the page: campaigns, benchmarks and the fuzzer over time.
'use strict';

/** @param {number} ratio */
const times = ratio => `${ratio.toFixed(2)}×`;
/** @param {number} seconds */
const milliseconds = seconds => Number((1e3 * seconds).toPrecision(3));
/** @type {(part: number, whole: number) => number | null} */
const percent = (part, whole) => whole ? Number((100 * part / whole).toFixed(1)) : null;

/** @param {string} name */
const familyOf = name => name.split('/')[0];
/** @param {string} name */
const isKernel = name => familyOf(name) === 'output';
/** @param {string} name */
const isRealistic = name => ['programs', 'module'].includes(familyOf(name));
/** @param {Machine} machine */
const namesOn = machine => Object.keys(machine.latest).sort(byName);
/** @param {FuzzRun} run */
const coverage = run => percent(run.edges, run.all_edges);
/** @param {FuzzRun[]} runs */
const latestOfEachFamily = runs => [...new Map(runs.map(run => [run.family, run])).values()];
/** @param {Night} night */
const splitShare = night => percent(night.outcomes.split ?? 0, sum(Object.values(night.outcomes)));

/** @param {PageData} data */
function tiles({nights, fuzzing: runs, machines}) {
  /** @type {(value: string, label: string) => HTMLElement} */
  const tile = (value, label) =>
    element('div', {className: 'card tile'}, element('b', {}, value), element('span', {}, label));
  const last = nights.at(-1);
  const split = last && splitShare(last);
  const covered = Math.max(...latestOfEachFamily(runs).map(run => coverage(run) ?? 0));
  const machine = [...machines].sort((a, b) => a.time - b.time).at(-1);
  /** @type {(belongs: (name: string) => boolean, label: string) => Content} */
  const mean = (belongs, label) => {
    const logs = machine ? namesOn(machine).filter(belongs).map(name => Math.log(machine.latest[name].ratio)) : [];
    return logs.length > 0 && tile(times(Math.exp(sum(logs) / logs.length)), label);
  };
  return element(
      'div', {id: 'tiles', className: 'grid'},
      last && tile(number(last.judged), `of ${plural(last.programs, 'program')} judged on ${last.date}`),
      last && tile(number(sum(nights.map(night => night.judged))), `in ${plural(nights.length, 'night')}`),
      typeof split === 'number' && tile(`${split.toFixed(1)}%`, 'of struct variables split'),
      covered > 0 && tile(`${covered.toFixed(1)}%`, 'of the pass’s edges fuzzed'),
      mean(isRealistic, 'the time of LLVM’s struct passes'), mean(isKernel, 'the run time of the original kernels'));
}

// Benchmarks

/** @type {(title: string, machine: Machine, names: string[]) => Content} */
function historyChart(title, {commits}, names) {
  return chart({
    title,
    type: 'line',
    across: 'Commit',
    labels: commits.map(commit => shortCommit(commit.name)),
    longLabels: commits.map(commit => `${commit.name}, ${commit.date}`),
    series: names.map((name, index) => ({
      label: name,
      values: commits.map(commit => commit.ratios[name] ?? null),
      colour: colourOf(index),
      marks: commits.map(commit => commit.regressions[name]),
    })),
    options: {scales: {x: categoryAxis({offset: commits.length < 5}), y: {min: 0, suggestedMax: 1, grace: '5%'}}},
  });
}

/** @param {Machine} machine */
function scalingCharts(machine) {
  const sized = namesOn(machine).filter(name => !isKernel(name) && familyOf(name) !== 'module');
  return [...new Set(sized.map(familyOf))].map(family => {
    const names = sized.filter(name => familyOf(name) === family);
    const across = family === 'programs' ? 'instructions' : family;
    /** @param {'ours' | 'reference'} side */
    const values = side => names.map(name => milliseconds(machine.latest[name][side].seconds));
    return chart({
      title: `Scaling: ${family}, ms`,
      type: 'line',
      across,
      labels: names.map(name => Number(name.split('/')[1])),
      series: [{label: 'rm-struct', values: values('ours'), colour: palette[0]},
               {label: 'stock', values: values('reference'), colour: grey}],
      options: {scales: {x: logAxis(across), y: logAxis('ms')}},
    });
  });
}

/** @param {Machine} machine */
function passTable(machine) {
  const rows = namesOn(machine).filter(isRealistic).map(name => {
    const {ours, reference, ratio, phases} = machine.latest[name];
    const longest = Object.entries(phases).sort((a, b) => b[1] - a[1]).slice(0, 3);
    return [
      name, number(ours.instructions), number(milliseconds(ours.seconds)), times(ratio),
      (ours.bytes / 2 ** 20).toFixed(1), reference.bytes ? times(ours.bytes / reference.bytes) : '',
      longest.map(([phase, seconds]) => `${phase} ${Math.round(100 * seconds / sum(Object.values(phases)))}%`).join(', '),
    ];
  });
  return table(['Workload', 'Instructions', 'ms', 'of stock', 'Peak MiB', 'of stock', 'Longest phases'], rows);
}

/** @param {Machine} machine */
function kernelTable(machine) {
  const rows = namesOn(machine).filter(isKernel).map(name => {
    const {ours, reference, ratio} = machine.latest[name];
    return [name, number(reference.instructions), number(ours.instructions), times(ratio)];
  });
  return table(['Kernel', 'Instructions, original', 'flattened', 'Run time'], rows);
}

/** @type {(machine: Machine, index: number) => Content} */
function benchmarks(machine, index) {
  const names = namesOn(machine);
  const sweepsThatSlowed = names.filter(
      name => !isRealistic(name) && !isKernel(name) && machine.commits.some(commit => name in commit.regressions));
  return [
    heading(`machine-${index}`, `Benchmarks on ${machine.name}`),
    note(`${plural(machine.commits.length, 'commit')}, last measured `, age(machine.time),
         machine.retired ? '. This machine is retired, and not judged.' : '.',
         ' Lower is better. A red triangle marks a regression.'),
    grid('', [
      historyChart('Time against the stock pipeline', machine, names.filter(isRealistic)),
      historyChart('Run time against the original kernel', machine, names.filter(isKernel)),
      historyChart('Sweeps that have regressed', machine, sweepsThatSlowed),
    ]),
    passTable(machine), kernelTable(machine), grid('small', scalingCharts(machine)),
  ];
}

// Campaigns

/** @param {Night[]} nights */
function campaigns(nights) {
  const last = nights.at(-1);
  if (!last)
    return [heading('campaigns', 'Campaigns'), note('No campaign has run.')];
  const perDate = {across: 'Date', labels: nights.map(night => night.date)};
  /** @type {(title: string, series: Series[]) => Content} */
  const stacked = (title, series) => chart({title, type: 'bar', ...perDate, series, options: {
    barPercentage: nights.length > 60 ? 1 : 0.8,
    scales: {x: categoryAxis({stacked: true}), y: {stacked: true, suggestedMax: 1, ticks: {precision: 0}}},
  }});
  /** @type {(label: string, value: (night: Night) => number | null, colour: string) => Series} */
  const perNight = (label, value, colour) => ({label, values: nights.map(value), colour});
  /** @type {(verdict: string, colour: string) => Series} */
  const verdicts = (verdict, colour) => perNight(verdict, night => night.verdicts[verdict] ?? null, colour);
  const faultColours = [red, '#e8833a', '#8a5cd0', '#c0569b', '#7a4a2b'];
  const faults = [...new Set(nights.flatMap(night => Object.keys(night.verdicts)))].sort()
      .filter(verdict => !['match', 'inconclusive'].includes(verdict))
      .map((verdict, index) => verdicts(verdict, faultColours[index % faultColours.length]));
  const modes = [...new Set(nights.flatMap(night => Object.keys(night.modes)))].sort();
  const reasons = Object.entries(last.reasons).sort((a, b) => b[1] - a[1]).slice(0, 10);
  return [
    heading('campaigns', 'Campaigns'),
    grid('', [
      stacked('Programs per night', [perNight('checked', night => night.checked, palette[0]),
                                     perNight('set aside', night => night.programs - night.checked, grey)]),
      stacked('Verdicts per night, by module', [verdicts('match', palette[1]), verdicts('inconclusive', grey), ...faults]),
      stacked('Modules per night, by mode',
              modes.map((mode, index) => perNight(mode, night => night.modes[mode] ?? null, colourOf(index)))),
      stacked('Proofs per night, by function', [
        perNight('proved', night => night.proofs.proved ?? null, palette[1]),
        perNight('refuted', night => night.proofs.refuted ?? null, red),
        perNight('inconclusive', night => sum(Object.values(night.proofs)) - (night.proofs.proved ?? 0) -
                                              (night.proofs.refuted ?? 0) || null, grey),
      ]),
      // Beside thousands of matches, one failure would be invisible.
      stacked('Failures per night', faults),
      chart({
        title: 'Struct variables split, %', type: 'line', ...perDate, series: [perNight('split', splitShare, palette[1])],
        options: {scales: {x: categoryAxis({offset: true}), y: {suggestedMin: 90, max: 100}}},
      }),
      chart({
        title: `Why variables were merged or packed on ${last.date}`,
        type: 'bar',
        across: 'Reason',
        labels: reasons.map(([code]) => code),
        series: [{label: 'variables', values: reasons.map(([, count]) => count), colour: palette[3]}],
        options: {
          indexAxis: 'y',
          interaction: {axis: 'y'},
          scales: {x: {ticks: {precision: 0}}, y: {grid: {display: false}, ticks: {autoSkip: false}}},
        },
      }),
    ]),
    table(['Mode', `Modules on ${last.date}`, 'In all'], modes.map(mode => [
      mode, number(last.modes[mode] ?? 0), number(sum(nights.map(night => night.modes[mode] ?? 0))),
    ])),
  ];
}

/** @param {FuzzRun[]} runs */
function fuzzing(runs) {
  if (!runs.length)
    return [heading('fuzzing', 'Fuzzer'), note('The fuzzer has not run.')];
  const dates = [...new Set(runs.map(run => run.date))];
  /** @param {(some: FuzzRun[]) => number | null} summarise */
  const perFamily = summarise => ({
    across: 'Date',
    labels: dates,
    series: latestOfEachFamily(runs).map(({family}, index) => ({
      label: family,
      colour: colourOf(index),
      values: dates.map(date => runs.filter(run => run.family === family && run.date === date))
          .map(some => some.length ? summarise(some) : null),
    })),
  });
  const rows = runs.slice(-10).reverse().map(run => [
    run.date, run.family, number(run.seconds), number(run.executions),
    `${number(run.edges)} of ${number(run.all_edges)}`, number(run.corpus), number(run.crashes),
  ]);
  return [
    heading('fuzzing', 'Fuzzer'),
    grid('', [
      chart({
        title: 'Edges of the pass covered, %', type: 'line', ...perFamily(some => coverage(some[some.length - 1])),
        options: {scales: {x: categoryAxis({offset: true}), y: {min: 0, max: 100}}},
      }),
      chart({
        title: 'Executions per day', type: 'bar', ...perFamily(some => sum(some.map(run => run.executions))),
        options: {scales: {x: categoryAxis({stacked: true}), y: {stacked: true, ticks: {precision: 0}}}},
      }),
    ]),
    table(['Date', 'Family', 'Seconds', 'Executions', 'Edges', 'Corpus', 'Crash files'], rows),
  ];
}
