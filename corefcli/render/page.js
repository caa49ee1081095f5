"use strict";

let lit = [];    // the elements that are highlighted
let stops = [];  // the mentions that `n` and `p` step through
let place = 0;
let byKeyboard = false;
const visited = [];  // what was in view before each jump, by its place in the browser's history

const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const topOf = (element) => element.getBoundingClientRect().top;
const isInView = (element) => topOf(element) >= 0 && topOf(element) < innerHeight;
const follows = (element, other) => other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
const TOP = 80;  // below the bar

// The index of the first element that passes, where all later ones pass too.
function firstThat(elements, passes) {
  let low = 0, high = elements.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(elements[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

const lastAbove = (elements) => Math.max(firstThat(elements, (element) => topOf(element) > TOP) - 1, 0);
const sectionInView = () => all("section")[lastAbove(all("section"))];
const chaptersOf = (section) => all("aside option", section).slice(1);

function stop() {
  for (const element of lit) element.classList.remove("followed", "current");
  for (const option of all("option[data-title]")) option.text = option.dataset.title;
  lit = stops = [];
  document.body.classList.remove("following");
  document.querySelector("nav").hidden = true;
}

// A mention or a speaker's label stays in view. An entry in a list or a picture leads to the mention at `index`.
function follow(clicked, index = 0) {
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
  countByChapter(section, new URLSearchParams(byId("s" + entity.slice(1))?.value));
  if (clicked.matches("q")) index = firstThat(stops, (mention) => follows(mention, clicked));
  if (clicked.matches("mark")) index = stops.indexOf(clicked);
  go(Math.min(Math.max(index, 0), stops.length - 1), !clicked.matches("mark, q"));
}

function countByChapter(section, spoken) {
  const options = chaptersOf(section);
  const firsts = options.map((option) => firstThat(stops, (mention) => follows(mention, byId(option.value))));
  options.forEach((option, number) => {
    option.dataset.title ??= option.text;
    const words = spoken.has(option.value) ? `, speaks ${spoken.get(option.value)} words` : "";
    option.text = `${option.dataset.title} (${(firsts[number + 1] ?? stops.length) - firsts[number]}${words})`;
  });
}

// The first mention at or after the place in a chart of presence.
function indexInChart(chart, x) {
  const counts = chart.dataset.counts.split(" ").map(Number), box = chart.getBoundingClientRect();
  return counts.slice(0, Math.max(0, Math.floor(counts.length * (x - box.left) / box.width))).reduce((a, b) => a + b, 0);
}

function go(index, scroll = true) {
  stops[place]?.classList.remove("current");
  place = (index + stops.length) % stops.length;
  stops[place].classList.add("current");
  byId("place").textContent = `${place + 1} of ${stops.length}`;
  if (scroll) show(stops[place], "center");
}

// From the current mention, or if the reader has moved on, from the place shown.
function step(by) {
  if (!stops.length) return;
  const below = firstThat(stops, (mention) => topOf(mention) >= 0);
  go(isInView(stops[place]) ? place + by : below - (by < 0));
}

// The focus moves into the text, so that Space and PageDown scroll on from there.
function show(element, block, takesFocus = true) {
  if (!isInView(element)) rememberPlace();
  if (takesFocus) {
    closeList();
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
  }
  settle(() => element.scrollIntoView({ block }));
}

// The blocks around a place take their real height only once they are in view.
function settle(scroll, frames = 8) {
  scroll();
  settle.last = scroll;
  if (frames) requestAnimationFrame(() => settle.last === scroll && settle(scroll, frames - 1));
}

function rememberPlace() {
  const blocks = all("h1, article > div"), block = blocks[lastAbove(blocks)], number = history.state ?? 0;
  visited[number] = { block, top: topOf(block) };
  history.scrollRestoration = "manual";
  history.pushState(number + 1, "");
}

function closeList() {
  document.querySelector("aside.open")?.classList.remove("open");
}

function toggleList() {
  const aside = sectionInView()?.querySelector("aside");
  if (!aside || (!aside.classList.toggle("open") && !aside.checkVisibility())) return;
  (aside.querySelector("input") ?? aside.querySelector("li button, summary")).focus({ preventScroll: true });
}

const plain = (text) => " " + text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replace(/[^\p{L}\p{N}]+/gu, " ").trim();

function search(input) {
  const items = all("li", input.parentElement), wanted = plain(input.value).trim();
  for (const item of items) item.hidden = !all("bdi", item).some((name) => plain(name.textContent).includes(wanted));
  input.nextElementSibling.value = items.every((item) => item.hidden) ? "No name matches." : "";
}

function stepInList(from, by) {
  const entries = all("li:not([hidden]) button", from.closest("details"));
  entries[entries.indexOf(from) + by]?.focus();
}

// While an entity is followed, a chapter opens at its first mention there.
function openChapter(menu) {
  const heading = byId(menu.value), next = byId(menu.options[menu.selectedIndex + 1]?.value);
  const index = firstThat(stops, (mention) => follows(mention, heading)), mention = stops[index];
  const isThere = mention && menu.closest("section").contains(mention) && !(next && follows(mention, next));
  if (isThere) go(index, false);
  show(isThere ? mention : heading, "start", !byKeyboard);
}

const actions = {
  next: () => step(1),
  previous: () => step(-1),
  close: () => (closeList(), stop()),
  list: toggleList,
};
const keys = { n: "next", p: "previous", l: "list", Escape: "close" };

document.addEventListener("click", ({ target, clientX }) => {
  const clicked = target.closest("mark, q, li button, .network g"), chart = target.closest("svg[data-counts]");
  if (clicked) follow(clicked, chart ? indexInChart(chart, clientX) : 0);
  else actions[target.id]?.();
});

document.addEventListener("pointerdown", () => (byKeyboard = false));
for (const kind of ["pointerdown", "wheel", "keydown"]) addEventListener(kind, () => (settle.last = null), true);

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  byKeyboard = target.matches("select");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if ((key === "ArrowDown" || key === "ArrowUp") && target.matches("li button, input")) {
    stepInList(target, key === "ArrowDown" ? 1 : -1);
  } else if (key === "Enter" && target.matches("input")) {
    target.parentElement.querySelector("li:not([hidden]) button")?.click();
  } else if (keys[key] && (key === "Escape" || !target.matches("input"))) {
    actions[keys[key]]();
  } else return;
  event.preventDefault();
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("input")) search(target);
  else if (target.id === "documents") show(all("h1")[target.selectedIndex], "start", !byKeyboard);
  else if (target.value) openChapter(target);
});

document.addEventListener("scroll", () => {
  const section = sectionInView(), options = chaptersOf(section);
  byId("documents").selectedIndex = all("section").indexOf(section);
  const passed = firstThat(options, (option) => topOf(byId(option.value)) > TOP);
  if (options.length && options[0].parentElement !== document.activeElement) options[0].parentElement.selectedIndex = passed;
});

addEventListener("popstate", ({ state }) => {
  const before = visited[state ?? 0];
  if (before) settle(() => scrollBy(0, topOf(before.block) - before.top));
});

document.addEventListener("DOMContentLoaded", () => {
  const headings = all("h1");
  for (const heading of headings) byId("documents").add(new Option(heading.textContent));
  byId("documents").hidden = headings.length < 2;
});
