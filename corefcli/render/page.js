"use strict";

let lit = [];       // the elements that are highlighted
let mentions = [];  // of the entity that is followed
let place = 0;

const byId = (id) => document.getElementById(id);
const elementsOf = (entity, tag) => [...document.querySelectorAll(`${tag}.e${entity}`)];

function stop() {
  for (const element of lit) element.classList.remove("followed", "current");
  lit = mentions = [];
  document.body.classList.remove("following");
  document.querySelector("nav").hidden = true;
}

// `clicked` is a mention, which stays in view, or an entry in a list, which leads to the first mention.
function follow(clicked) {
  stop();
  const entity = clicked.classList[0].slice(1);
  const entries = elementsOf(entity, "button");
  const related = (entries[0]?.dataset.related ?? "").split(" ").filter(Boolean);
  mentions = elementsOf(entity, "mark");
  lit = [entries, mentions, ...related.map((other) => elementsOf(other, "mark"))].flat();
  for (const element of lit) element.classList.add("followed");
  document.body.classList.add("following");
  document.querySelector("nav").hidden = false;
  byId("name").textContent = (entries[0]?.firstChild ?? mentions[0]).textContent;
  const index = mentions.indexOf(clicked);
  go(Math.max(index, 0), index < 0);
}

function go(index, scroll = true) {
  mentions[place]?.classList.remove("current");
  place = (index + mentions.length) % mentions.length;
  const mention = mentions[place];
  mention.classList.add("current");
  byId("place").textContent = `${place + 1} of ${mentions.length}`;
  if (!scroll) return;
  mention.scrollIntoView({ block: "center" });
  // The blocks around it take their real height only once they are in view.
  requestAnimationFrame(() => requestAnimationFrame(() => mentions[place]?.scrollIntoView({ block: "center" })));
}

const actions = { next: () => go(place + 1), previous: () => go(place - 1), close: stop };
const keys = { n: "next", p: "previous", Escape: "close" };

document.addEventListener("click", ({ target }) => {
  const clicked = target.closest("mark, li button");
  if (clicked) follow(clicked);
  else actions[target.id]?.();
});

document.addEventListener("keydown", (event) => {
  if (mentions.length && !event.ctrlKey && !event.metaKey && !event.altKey) actions[keys[event.key]]?.();
});
