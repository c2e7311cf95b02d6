// Search, filters and unfolding. The page reads without any of this.
"use strict";

const form = document.getElementById("filters");
const fields = [...form.querySelectorAll("input, select")];
const toolbar = form.parentElement;
const details = document.getElementById("details");
const matches = document.getElementById("matches");
const groups = [...details.querySelectorAll("[data-group]")];

// textsIn returns the text nodes that say something of their own, unlike a finding's links.
function textsIn(element) {
  const texts = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement.closest(".see")) texts.push(walker.currentNode);
  }
  return texts;
}

// A word is found by its start. An address or an id is found by any part: it is code, or has a
// digit or a sign that no word has. But nowhere is a word found in its opposite, as "masked" in "unmasked".
const nameSign = /[\d_[]|\w[./:@=]\w/;
const letter = /\p{L}/u;

// placesOf returns where a term is found in a text. Both are in lower case.
function placesOf(term, text, isCode) {
  const places = [];
  for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + 1)) {
    const inWord = at > 0 && letter.test(text[at - 1]) && letter.test(term[0]);
    const word = () => text.slice(text.lastIndexOf(" ", at) + 1).split(" ", 1)[0];
    const isOpposite = () => /^\P{L}?un$/u.test(text.slice(Math.max(0, at - 3), at)) && !letter.test(text.charAt(at + term.length));
    if (!inWord || ((isCode || nameSign.test(word())) && !isOpposite())) places.push(at);
  }
  return places;
}

const isCode = (node) => node.parentElement.matches("code, pre");
const lowered = (nodes) => nodes.map((node) => node.data).join(" ").toLowerCase();

// The index is built at the first search, so that a large page loads sooner.
let rows;
function indexRows() {
  return [...details.querySelectorAll("tbody, [data-row]")].map((element) => {
    const texts = textsIn(element);
    const keywords = [];
    const within = [];
    for (let at = element; at !== details; at = at.parentElement) {
      if (at.dataset.keywords) keywords.push(at.dataset.keywords.toLowerCase());
      if ("group" in at.dataset) within.push(at);
    }
    const stack = element.closest("[data-stack]")?.dataset.stack;
    const words = [lowered(texts.filter((node) => !isCode(node))), ...keywords].join(" ");
    return { element, within, words, code: lowered(texts.filter(isCode)), facets: { ...element.dataset, stack } };
  });
}

// countChanges counts the rows about one attribute once. Those about a whole object
// count once too, unless one of its attributes does. A paragraph may only mention what
// a table has, so it counts where no table matches.
function countChanges(found) {
  const attributes = new Map();
  const inTables = found.filter((row) => row.element.matches("tbody"));
  for (const row of inTables.length > 0 ? inTables : found) {
    const [object = row, attribute] = row.facets.about?.split(" ") ?? [];
    if (!attributes.has(object)) attributes.set(object, new Set());
    if (attribute) attributes.get(object).add(attribute);
  }
  return [...attributes.values()].reduce((sum, set) => sum + Math.max(set.size, 1), 0);
}

// mark highlights the terms in some rows, and returns the folds inside those rows that hide one.
function mark(found, terms) {
  const mostMarks = 2000;
  const ranges = [];
  const folds = [];
  for (const { element } of terms.length > 0 ? found : []) {
    if (ranges.length >= mostMarks && !element.querySelector("details")) continue;
    for (const node of textsIn(element)) {
      const text = node.data.toLowerCase();
      const places = terms.flatMap((term) => placesOf(term, text, isCode(node)).map((at) => [at, at + term.length]));
      for (const [startOffset, endOffset] of places.slice(0, Math.max(0, mostMarks - ranges.length))) {
        ranges.push(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
      }
      for (let at = node.parentElement; places.length > 0 && at !== element; at = at.parentElement) {
        if (at.open === false && !at.firstElementChild.contains(node)) folds.push(at);
      }
    }
  }
  CSS.highlights?.set("match", new Highlight(...ranges));
  return folds;
}

// unfold opens the closed ones of some folds, and returns how to close them again.
function unfold(folds) {
  const opened = [...folds].filter((fold) => fold.open === false);
  for (const fold of opened) fold.open = true;
  return () => {
    for (const fold of opened) fold.open = false;
  };
}

const count = (n, one, many) => `${n} ${n === 1 ? one : many}`;

let refold = () => {};
function filter() {
  const terms = form.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = [...form.querySelectorAll("select")].filter((select) => select.value);
  const active = terms.length + chosen.length > 0;
  // A stack that is only chosen is shown whole.
  const narrowed = terms.length > 0 || chosen.some((select) => select.name !== "stack");

  rows ??= indexRows();
  const found = [];
  for (const row of rows) {
    const match = chosen.every(({ name, value }) => row.facets[name] === value) &&
      terms.every((term) => placesOf(term, row.code, true).length + placesOf(term, row.words, false).length > 0);
    if (row.element.hidden === match) row.element.hidden = !match;
    if (match) found.push(row);
  }
  const filled = new Set(found.flatMap((row) => row.within));
  const whole = narrowed ? null : document.getElementById(form.elements.stack.value);
  for (const group of groups) {
    group.hidden = active && !filled.has(group) && !whole?.contains(group) && !group.contains(whole);
  }
  refold();
  const inner = mark(found, terms);
  refold = unfold(narrowed ? [...filled, ...inner] : whole ? [whole] : []);
  details.classList.toggle("narrowed", narrowed);

  const asked = [...terms.map((term) => `“${term}”`), ...chosen.map((select) => select.selectedOptions[0].text)];
  const changes = countChanges(found);
  const result = count(changes, "match", "matches") + (found.length > changes ? `, shown in ${found.length} rows` : "");
  matches.textContent = !active ? "" : `Filtered by ${asked.join(", ")}${narrowed ? `: ${result}` : ""}.`;
  measure();
}

// The browser would put back the fields alone, and at a time of its own. So the form
// tells it not to, and each entry of the history has the filters that were applied.
const filters = () => fields.map((field) => field.value);
const remember = () => history.replaceState({ filters: filters() }, "");
function apply(values) {
  if (fields.every((field, i) => field.value === (values[i] ?? ""))) return;
  fields.forEach((field, i) => {
    field.value = values[i] ?? "";
    if (field.selectedIndex < 0) field.value = ""; // the file was written anew, and has no such option
  });
  filter();
}

// measure tells the style sheet how much of the window the toolbar covers.
function measure() {
  const covered = getComputedStyle(toolbar).position === "sticky" ? toolbar.offsetHeight : 0;
  const style = document.documentElement.style;
  if (style.getPropertyValue("--toolbar") !== `${covered}px`) style.setProperty("--toolbar", `${covered}px`);
}

// reveal makes the target of a link visible, whatever folds or filters hide it.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.closest("[hidden], .narrowed [data-aside]")) apply([]);
  for (let at = target; at; at = at.parentElement) {
    if (at.open === false) at.open = true;
  }
  // A chunk that is off the screen has only a guessed height, and those near the target would move it.
  const chunk = target?.closest(".rest .chunk");
  for (const near of [chunk?.previousElementSibling, chunk, chunk?.nextElementSibling]) near?.classList.add("drawn");
  const stack = target?.closest(".stack");
  stack?.style.setProperty("--heading", `${stack.firstElementChild.offsetHeight}px`);
  return target;
}

// arrive sets up an entry of the history: one that was left before as it was, and a new one for its link.
function arrive() {
  if (history.state?.filters) {
    apply(history.state.filters);
    if (!document.getElementById(location.hash.slice(1))?.closest("[hidden]")) reveal(location.hash);
    return;
  }
  reveal(location.hash)?.scrollIntoView();
  remember();
}

function edited() {
  if (details.getBoundingClientRect().top < 0) details.scrollIntoView();
  remember();
}

form.hidden = false;
form.addEventListener("input", () => {
  filter();
  edited();
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault(); // it comes before the browser empties the fields
  apply([]);
  edited();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !form.contains(event.target)) {
    event.preventDefault();
    form.elements.search.focus();
  }
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  reveal(link.hash);
  if (link.hash === location.hash) remember(); // it makes no new entry
});
addEventListener("beforeprint", () => {
  addEventListener("afterprint", unfold(document.querySelectorAll("details")), { once: true });
});
addEventListener("popstate", arrive);
addEventListener("resize", measure);
measure();
arrive();
