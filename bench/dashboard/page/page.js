// Puts the page together from the JSON of PageData.cpp.
'use strict';

function openLinkedFinding() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement)
    target.open = true;
}

/** @type {PageData} */
const page = JSON.parse(document.getElementById('data')?.textContent ?? '');
// A job that no longer runs writes no page to say so.
const judged = page.later && Date.now() / 1e3 > page.expires ? page.later : page.judgement;

document.title = `${judged.headline} · rm-struct`;
document.getElementById('written')?.append(`Version ${page.version}, written ${moment(page.written)}`);
document.querySelector('main')?.replaceWith(element(
    'main', {}, headline(judged), findings(page.findings), regressions(page.regressions), page.jobs.map(steps),
    notJudged(page), tiles(page),
    page.machines.length ? page.machines.map(benchmarks)
                         : [heading('benchmarks', 'Benchmarks'), note('No benchmark has been recorded.')],
    campaigns(page.nights), fuzzing(page.fuzzing)));
drawCharts();
addEventListener('hashchange', openLinkedFinding);
openLinkedFinding();
