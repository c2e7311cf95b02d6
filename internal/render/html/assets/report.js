// Search, filters and unfolding. The page reads without any of this.
"use strict";

const form = document.getElementById("filters");
const details = document.getElementById("details");
const matches = document.getElementById("matches");
const groups = [...details.querySelectorAll("[data-group]")];

// The index is built at the first search, so that a large page loads sooner.
let rows;
function indexRows() {
  return [...details.querySelectorAll("tbody, [data-row]")].map((element) => {
    const texts = [...element.querySelectorAll("td, :scope > div")].map((cell) => cell.textContent);
    const within = [];
    for (let at = element; at !== details; at = at.parentElement) {
      if (at.dataset.keywords) texts.push(at.dataset.keywords);
      if ("group" in at.dataset) within.push(at);
    }
    const stack = element.closest("[data-stack]")?.dataset.stack;
    return { element, within, text: texts.join(" ").toLowerCase(), facets: { ...element.dataset, stack } };
  });
}

// unfold opens the closed ones of some folds, and returns how to close them again.
function unfold(folds) {
  const opened = [...folds].filter((fold) => fold.open === false);
  for (const fold of opened) fold.open = true;
  return () => {
    for (const fold of opened) fold.open = false;
  };
}

let refold = () => {};
function filter() {
  const terms = form.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = [...form.querySelectorAll("select")].filter((select) => select.value);
  const active = terms.length + chosen.length > 0;
  // A stack that is only chosen is shown whole.
  const narrowed = terms.length > 0 || chosen.some((select) => select.name !== "stack");

  rows ??= indexRows();
  const filled = new Set();
  let shown = 0;
  for (const row of rows) {
    const match = chosen.every(({ name, value }) => row.facets[name] === value) && terms.every((term) => row.text.includes(term));
    if (row.element.hidden === match) row.element.hidden = !match;
    if (match) {
      shown++;
      for (const group of row.within) filled.add(group);
    }
  }
  const stack = document.getElementById(form.elements.stack.value);
  const whole = narrowed ? null : stack;
  for (const group of groups) {
    group.hidden = active && !filled.has(group) && !whole?.contains(group) && !group.contains(whole);
  }
  refold();
  refold = unfold(narrowed ? filled : whole ? [whole] : []);
  details.classList.toggle("narrowed", narrowed);

  const asked = [...terms.map((term) => `“${term}”`), ...chosen.map((select) => select.selectedOptions[0].text)];
  matches.textContent = active ? `Filtered by ${asked.join(", ")}: ${shown} of ${rows.length} rows match.` : "";
  if (details.getBoundingClientRect().top < 0) details.scrollIntoView();
}

// reveal makes the target of a link visible, whatever folds or filters hide it.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.closest("[hidden], .narrowed [data-aside]")) form.reset();
  for (let at = target; at; at = at.parentElement) {
    if (at.open === false) at.open = true;
  }
  return target;
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => {
  // The event comes before the browser empties the fields.
  for (const field of form.querySelectorAll("input, select")) field.value = "";
  filter();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !form.contains(event.target)) {
    event.preventDefault();
    form.elements.search.focus();
  }
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) reveal(link.hash);
});
addEventListener("beforeprint", () => {
  addEventListener("afterprint", unfold(document.querySelectorAll("details")), { once: true });
});
reveal(location.hash)?.scrollIntoView();
