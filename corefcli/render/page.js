"use strict";

let lit = [];    // the elements that are highlighted
let stops = [];  // the mentions that `n` and `p` step through
let place = 0;

const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function stop() {
  for (const element of lit) element.classList.remove("followed", "current");
  lit = stops = [];
  document.body.classList.remove("following");
  document.querySelector("nav").hidden = true;
}

// `clicked` is a mention, which stays in view, or an entry in a list or a picture, which leads to the first mention.
function follow(clicked) {
  stop();
  const entity = clicked.classList[0], section = clicked.closest("section");
  const entries = all(`button.${entity}`, section), mentions = all(`mark.${entity}`, section);
  const pairs = new Set(mentions.map((mention) => mention.dataset.pair));
  const matches = all("mark[data-pair]", section).filter((mention) => pairs.has(mention.dataset.pair));
  const misplaced = mentions.filter((mention) => mention.classList.contains("misplaced"));
  stops = misplaced.length && !mentions.includes(clicked) ? misplaced : mentions;
  lit = [...entries, ...mentions, ...matches];
  for (const element of lit) element.classList.add("followed");
  document.body.classList.add("following");
  document.querySelector("nav").hidden = false;
  byId("name").textContent = (entries[0]?.firstChild ?? mentions[0]).textContent + (stops === mentions ? "" : ": misplaced");
  const index = stops.indexOf(clicked);
  go(Math.max(index, 0), index < 0);
}

function go(index, scroll = true) {
  stops[place]?.classList.remove("current");
  place = (index + stops.length) % stops.length;
  stops[place].classList.add("current");
  byId("place").textContent = `${place + 1} of ${stops.length}`;
  if (scroll) show(stops[place], "center");
}

// The focus moves into the text, so that Space and PageDown scroll on from there.
function show(element, block) {
  closeList();
  element.tabIndex = -1;
  element.scrollIntoView({ block });
  element.focus({ preventScroll: true });
  // The blocks around it take their real height only once they are in view.
  requestAnimationFrame(() => requestAnimationFrame(() => document.activeElement === element && element.scrollIntoView({ block })));
}

function closeList() {
  document.querySelector("aside.open")?.classList.remove("open");
}

function toggleList() {
  const aside = all("section").find((section) => section.getBoundingClientRect().bottom > 100)?.querySelector("aside");
  if (aside?.classList.toggle("open")) aside.querySelector("input, summary").focus({ preventScroll: true });
}

function search(input) {
  const wanted = input.value.trim().toLowerCase();
  for (const item of all("li", input.parentElement)) item.hidden = !item.textContent.toLowerCase().includes(wanted);
}

function stepInList(from, step) {
  const entries = all("li:not([hidden]) button", from.closest("details"));
  entries[entries.indexOf(from) + step]?.focus();
}

const actions = {
  next: () => stops.length && go(place + 1),
  previous: () => stops.length && go(place - 1),
  close: () => (closeList(), stop()),
  list: toggleList,
};
const keys = { n: "next", p: "previous", l: "list", Escape: "close" };

document.addEventListener("click", ({ target }) => {
  const clicked = target.closest("mark, q, li button, .network g");
  if (clicked) follow(clicked);
  else actions[target.id]?.();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if ((key === "ArrowDown" || key === "ArrowUp") && target.matches("li button, input")) {
    stepInList(target, key === "ArrowDown" ? 1 : -1);
  } else if (keys[key] && (key === "Escape" || !target.matches("input, select"))) {
    actions[keys[key]]();
  } else return;
  event.preventDefault();
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("input")) search(target);
  else if (target.id === "documents") show(all("h1")[target.selectedIndex], "start");
  else if (target.value) show(byId(target.value), "start");
});

document.addEventListener("DOMContentLoaded", () => {
  const headings = all("h1");
  for (const heading of headings) byId("documents").add(new Option(heading.textContent));
  byId("documents").hidden = headings.length < 2;
});
