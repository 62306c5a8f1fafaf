// The JSON that PageData.cpp writes, and what the page uses of Chart.js. Only ci/lint reads this.
// Times are seconds since 1970, and dates read "2026-01-31".
'use strict';

/**
 * @typedef {Record<string, number>} Tally
 *
 * @typedef {object} PageData
 * @property {string} version
 * @property {number} written
 * @property {Judgement} judgement
 * @property {Judgement | null} later What holds from `expires` on, if no night has run by then.
 * @property {number} expires
 * @property {Finding[]} findings The most urgent first.
 * @property {Regression[]} regressions
 * @property {Job[]} jobs
 * @property {Night[]} nights Oldest first, like the fuzzer's runs and a machine's commits.
 * @property {Cause[]} causes
 * @property {FuzzRun[]} fuzzing
 * @property {Machine[]} machines
 *
 * @typedef {object} Judgement
 * @property {number} code The exit code of the nightly job.
 * @property {string} headline
 * @property {string} remark
 * @property {{text: string, anchor: string}[]} concerns
 *
 * @typedef {object} Finding
 * @property {string} id
 * @property {string} anchor
 * @property {'new' | 'open' | 'accepted' | 'fixed'} state
 * @property {boolean} came_back
 * @property {string} title
 * @property {string} link
 * @property {number} count
 * @property {string[]} nights
 * @property {[string, string][]} facts
 * @property {string} description
 * @property {string} diff
 * @property {string} reproducer
 * @property {[string, string][]} files Each with its title.
 *
 * @typedef {object} Regression
 * @property {string} id
 * @property {'open' | 'accepted' | 'retired'} state
 * @property {string} link
 * @property {string} benchmark
 * @property {string} machine
 * @property {string} size
 * @property {string} failure
 * @property {string} last_good
 * @property {string} first_bad
 * @property {number} since
 *
 * @typedef {{name: string, outcome: string, began: number, time: number, log: string, tail: string}} Step
 * @typedef {{folder: string, night: string, retired: boolean, steps: Step[], earlier: Step[]}} Job
 *
 * @typedef {object} Night
 * @property {string} date
 * @property {number} programs
 * @property {number} checked Those that were not set aside.
 * @property {number} judged
 * @property {Tally} verdicts
 * @property {Tally} modes
 * @property {Tally} proofs
 * @property {Tally} outcomes
 * @property {Tally} reasons
 *
 * @typedef {{cause: string, unit: string, count: number, message: string, example: string}} Cause
 *
 * @typedef {object} FuzzRun
 * @property {string} date
 * @property {string} family
 * @property {number} seconds
 * @property {number} executions
 * @property {number} edges
 * @property {number} all_edges
 * @property {number} corpus
 * @property {number} crashes
 *
 * @typedef {{seconds: number, bytes: number, instructions: number}} Cost
 * @typedef {{ratio: number, ours: Cost, reference: Cost, phases: Tally}} Result
 * @typedef {{name: string, date: string, ratios: Tally, regressions: Record<string, string>}} Commit
 * @typedef {{name: string, retired: boolean, time: number, commits: Commit[], latest: Record<string, Result>}} Machine
 *
 * @typedef {{datasetIndex: number, index: number}} ChartPoint
 * @typedef {object} DrawnChart
 * @property {{setActiveElements(points: ChartPoint[], at: {x: number, y: number}): void}} tooltip
 * @property {(points: ChartPoint[]) => void} setActiveElements
 * @property {() => void} update
 */

/** @type {{new (canvas: HTMLCanvasElement, setup: object): DrawnChart, defaults: {set(values: object): void}}} */
let Chart;
