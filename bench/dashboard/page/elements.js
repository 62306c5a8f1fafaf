// The page's building blocks. Text enters the document only through `element`, which makes text
// nodes, so nothing that a program printed can become markup.
'use strict';

/** @typedef {Node | string | false | undefined | {[index: number]: Content, length: number}} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Content[]} children
 */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  /** @param {Content} child */
  const add = child => {
    if (Array.isArray(child))
      child.forEach(add);
    else if (child instanceof Node || (typeof child === 'string' && child))
      node.append(child);
  };
  add(children);
  return node;
}

/** @param {number[]} numbers */
const sum = numbers => numbers.reduce((total, each) => total + each, 0);
/** @param {number} value */
const number = value => value.toLocaleString('en');
/** @type {(count: number, noun: string) => string} */
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
/** @param {string} name */
const shortCommit = name => name.replace(/^([0-9a-f]{8})[0-9a-f]+/, '$1');
/** @type {(a: string, b: string) => number} */
const byName = (a, b) => a.localeCompare(b, 'en', {numeric: true});
/** @param {number} time */
const moment = time => new Date(1e3 * time).toLocaleString('sv');

/** @param {number} seconds */
function duration(seconds) {
  /** @type {[number, string][]} */
  const units = [[86400, 'day'], [3600, 'hour'], [60, 'minute']];
  const [size, unit] = units.find(([each]) => seconds >= 2 * each) ?? [1, 'second'];
  return plural(Math.max(0, Math.round(seconds / size)), unit);
}

/** @param {number} time */
const age = time => element('time', {title: moment(time)}, `${duration(Date.now() / 1e3 - time)} ago`);

/** @param {Content[]} text */
const note = (...text) => element('p', {className: 'note'}, text);
/** @type {(id: string, text: string) => HTMLElement} */
const heading = (id, text) => element('h2', {id}, text);
/** @type {(className: string, cards: Content) => HTMLElement} */
const grid = (className, cards) => element('div', {className: `grid ${className}`}, cards);
/** @type {(tone: string, text: string) => HTMLElement} */
const badge = (tone, text) => element('span', {className: `badge ${tone}`}, text);
/** @type {(title: string, ...body: Content[]) => HTMLElement} */
const fold = (title, ...body) => element('details', {className: 'fold'}, element('summary', {}, title), body);
/**
 * Whatever scrolls takes the focus, so that the keyboard can scroll it.
 * @param {Content} text
 */
const listing = text => element('pre', {tabIndex: 0}, text);
/**
 * Any scheme but the web's could run a script.
 * @param {string} link
 */
const webLink = link => /^https?:\/\//.test(link) ? element('a', {href: link}, link) : link;

/**
 * @param {string[]} columns
 * @param {Content[][]} rows
 * @param {string} className "figures" aligns all but the first column to the right.
 */
function table(columns, rows, className = 'card figures') {
  return rows.length > 0 && element('div', {className: `table ${className}`, tabIndex: 0}, element(
      'table', {},
      element('thead', {}, element('tr', {}, columns.map(title => element('th', {scope: 'col'}, title)))),
      element('tbody', {}, rows.map(cells => element('tr', {}, cells.map(cell => element('td', {}, cell)))))));
}
