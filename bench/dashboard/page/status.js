// The top of the page: the judgement, and all that it rests on.
// Nothing is judged here. That is Judgement.cpp, which also gives the nightly job its exit code.
'use strict';

/** @type {Record<string, string>} */
const tones = {
  new: 'bad', open: 'bad', accepted: 'unsure', fixed: 'good', retired: 'idle',
  off: 'idle', waiting: 'unsure', running: 'unsure', passed: 'good', found: 'unsure', failed: 'bad',
  inconclusive: 'unsure', broken: 'bad', interrupted: 'bad',
};

/** @param {Judgement} judgement */
function headline({code, headline: title, remark, concerns}) {
  const shown = 6;
  /** @param {Judgement['concerns']} some */
  const list = some => some.length > 0 && element('ul', {}, some.map(
      ({text, anchor}) => element('li', {}, anchor ? element('a', {href: `#${anchor}`}, text) : text)));
  const card = element(
      'section', {id: 'status', className: `card ${['good', 'bad', 'bad', 'unsure'][code]}`},
      element('h2', {}, title), remark, list(concerns.slice(0, shown)),
      concerns.length > shown && fold(`${concerns.length - shown} more`, list(concerns.slice(shown))));
  card.dataset.code = String(code);
  return card;
}

/** @param {{id: string}[]} items */
const linesToAccept = items => listing(items.map(({id}) => `${id} LINK-TO-YOUR-TRACKER`).join('\n'));

/** @param {string} diff */
function diffListing(diff) {
  /** @type {Record<string, 'ins' | 'del'>} */
  const tags = {'+': 'ins', '-': 'del'};
  return listing(diff.split(/^/m).map(line => line[0] in tags ? element(tags[line[0]], {}, line) : line));
}

/** @param {Finding} finding */
function reproducer({id, reproducer: script}) {
  const href = `data:text/x-shellscript;charset=utf-8,${encodeURIComponent(script)}`;
  return [
    note('One script, with the input inside. It needs only the tools on PATH, and exits with 1 while the fault is there: ',
         element('a', {href, download: `${id}.sh`}, `${id}.sh`)),
    fold('The script', listing(script)),
  ];
}

/** @param {Finding} finding */
function findingCard(finding) {
  const urgent = tones[finding.state] === 'bad';
  /** @type {(title: string, body: Content) => Content} */
  const block = (title, body) => body && [element('h3', {}, title), body];
  const seen = [...new Set([finding.nights[0], finding.nights.at(-1)])].join(' to ');
  /** @type {[string, Content][]} */
  const facts = [['Link', webLink(finding.link)], ['Seen', seen], ...finding.facts];
  return element(
      'details', {id: finding.anchor, className: 'card finding'},
      element('summary', {}, badge(tones[finding.state], finding.state), ' ', element('b', {}, finding.title), ' · ',
              element('code', {}, finding.id),
              finding.count > 0 && ` · ${plural(finding.count, 'program')} in ${plural(finding.nights.length, 'night')}`,
              finding.came_back && ' · was fixed, and came back',
              finding.state === 'fixed' && finding.link && ' · still in the known file'),
      element('dl', {}, facts.map(([name, value]) => value && [element('dt', {}, name), element('dd', {}, value)])),
      block('What happens', finding.description && listing(finding.description)),
      block('What the pipeline changes', finding.diff && diffListing(finding.diff)),
      block('To reproduce it', finding.reproducer && reproducer(finding)),
      finding.files.map(([title, text]) => text && fold(title, listing(text))),
      urgent && (finding.link ? block('To accept it again', note('Check its link in the known file, and save that.'))
                              : block('To accept it, add to the known file', linesToAccept([finding]))));
}

/** @param {Finding[]} all */
function findings(all) {
  const counts = ['new', 'open', 'accepted', 'fixed'].map(
      state => `${number(all.filter(finding => finding.state === state).length)} ${state}`);
  const fixed = all.filter(finding => finding.state === 'fixed');
  return [
    heading('findings', 'Findings'), note(all.length ? `${counts.join(', ')}.` : 'None.'),
    all.filter(finding => finding.state !== 'fixed').map(findingCard),
    fixed.length > 0 && fold(plural(fixed.length, 'fixed finding'), fixed.map(findingCard)),
  ];
}

/** @param {Regression[]} all */
function regressions(all) {
  /** @param {string} name */
  const commit = name => name ? element('code', {}, name.replace(/^([0-9a-f]{12})[0-9a-f]+/, '$1')) : 'none';
  const rows = all.map(each => [
    [badge(tones[each.state], each.state), ' ', webLink(each.link)], each.benchmark, each.machine, each.size,
    commit(each.last_good), commit(each.first_bad), age(each.since), element('code', {id: each.id}, each.id),
  ]);
  const open = all.filter(each => each.state === 'open');
  return [
    heading('regressions', 'Regressions'), !all.length && note('None stands.'),
    table(['State', 'Benchmark', 'Machine', 'Size', 'Last good commit', 'First bad commit', 'Since', 'ID'], rows, 'card'),
    all.map(each => each.failure && fold(`Why ${each.benchmark} fails on ${each.machine}`, listing(each.failure))),
    open.length > 0 && fold('To accept them, add to the known file', linesToAccept(open)),
  ];
}

/** @type {(job: Job, index: number, jobs: Job[]) => Content} */
function steps(job, index, jobs) {
  /** @type {Record<string, string>} */
  const words = {off: 'left out', waiting: 'not run', found: 'ran, and found something', broken: 'could not run'};
  /** @param {Step} step */
  const outcome = step => badge(tones[step.outcome], words[step.outcome] ?? step.outcome);
  const ended = job.steps.filter(step => !['off', 'waiting'].includes(step.outcome));
  /** @type {Content[][]} */
  const rows = job.steps.map(step => ended.includes(step) ? [
    step.name, outcome(step), age(step.time),
    step.began && step.outcome !== 'running' ? duration(step.time - step.began) : '', step.log.split('/').at(-1),
  ] : [step.name, outcome(step), '', '', '']);
  for (const step of job.earlier) {
    const place = job.steps.findIndex(each => each.name === step.name);
    const lastTime = ` last time: ${words[step.outcome] ?? step.outcome}`;
    rows[place < 0 ? rows.length : place] = [step.name, [badge('idle', words.off), lastTime], age(step.time), '', ''];
  }
  return [
    heading(`steps-${index}`, jobs.length > 1 ? `The last night in ${job.folder}` : 'The last night'),
    note(job.retired && 'This job is retired, and not judged. ', 'The logs are in ', element('code', {}, job.night)),
    table(['Step', 'Outcome', 'When', 'Took', 'Log'], rows, 'card'),
    job.steps.map(step => step.tail && [element('h3', {}, `The end of ${step.name}.log`), listing(step.tail)]),
  ];
}

/** @param {PageData} data */
function notJudged({nights, causes}) {
  const rows = causes.map(({cause, unit, count, message, example}) => [
    element('div', {className: 'message'}, cause), plural(count, unit),
    element('div', {className: 'message'}, message, example && element('code', {}, example)),
  ]);
  return rows.length > 0 &&
      [heading('not-judged', `Not judged on ${nights.at(-1)?.date}`), table(['Cause', 'Count', 'Example'], rows, 'card')];
}
