"use strict";
const PAGE = 24;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
let matching = [];

// Text is only ever set as textContent, so nothing in a reply can become markup.
function add(parent, tag, text, className) {
  const node = parent.appendChild(document.createElement(tag));
  if (text) node.textContent = text;
  if (className) node.className = className;
  return node;
}

function shape(parent, tag, attributes) {
  const node = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function rectangle([x1, y1, x2, y2]) {
  return { x: Math.min(x1, x2), y: Math.min(y1, y2), width: Math.abs(x2 - x1), height: Math.abs(y2 - y1) };
}

function viewAround(box, point, margin) {
  const [x, y] = point || box;
  const around = rectangle([Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), Math.max(box[3], y)]);
  return [around.x - margin, around.y - margin, around.width + 2 * margin, around.height + 2 * margin].join(" ");
}

function drawScene(card, { frame: [width, height], gold, point, box }, image) {
  const edge = Math.max(width, height);
  // A click far off the screen would shrink the screenshot to a speck.
  const near = point && point.every((value) => value > -edge && value < 2 * edge) ? point : null;
  const views = [viewAround([0, 0, width, height], near, edge / 80), viewAround(gold, near, edge / 16)];
  const svg = shape(card, "svg", { viewBox: views[0], role: "img", tabindex: 0, "aria-label": "gold box and click" });
  shape(svg, "rect", { width, height, class: "frame" });
  if (image) shape(svg, "image", { width, height, href: image, preserveAspectRatio: "none" });
  if (box) shape(svg, "rect", { ...rectangle(box), class: "miss" });
  if (point) {
    const [x1, y1] = point;
    shape(svg, "line", { x1, y1, x2: (gold[0] + gold[2]) / 2, y2: (gold[1] + gold[3]) / 2, class: "miss link" });
    for (const part of ["halo", "dot"]) shape(svg, "line", { x1, y1, x2: x1 + 0.1, y2: y1, class: `miss ${part}` });
  }
  shape(svg, "rect", { ...rectangle(gold), class: "gold" });
  const zoom = () => svg.setAttribute("viewBox", views[Number(svg.classList.toggle("zoomed"))]);
  svg.addEventListener("click", zoom);
  svg.addEventListener("keydown", (event) => event.key === "Enter" && zoom());
}

function addCard(miss) {
  const card = add(byId("gallery"), "article");
  const image = data.images[miss.image];
  if (miss.scene) drawScene(card, miss.scene, image);
  else if (image) Object.assign(add(card, "img"), { src: image, alt: "screenshot" });
  const title = add(card, "p");
  add(title, "b", miss.id);
  for (const label of miss.labels) add(title, "span", label, "tag");
  if (miss.question) add(card, "p", miss.question);
  add(card, "p", miss.facts, "quiet");
  if (miss.reply) add(card, "pre", miss.reply);
}

function showMore() {
  const shown = byId("gallery").children.length;
  matching.slice(shown, shown + PAGE).forEach(addCard);
  byId("more").hidden = shown + PAGE >= matching.length;
}

const selects = data.filters.map((name, at) => {
  const select = add(add(byId("filters"), "label", `${name} `), "select");
  select.name = name;
  select.add(new Option("all", ""));
  for (const label of [...new Set(data.misses.map((miss) => miss.labels[at]))].sort()) select.add(new Option(label, label));
  return select;
});

function applyFilters() {
  const words = byId("search").value.toLowerCase();
  matching = data.misses.filter(
    (miss) =>
      selects.every((select, at) => !select.value || select.value === miss.labels[at]) &&
      [miss.id, miss.question, miss.reply || ""].some((text) => text.toLowerCase().includes(words)),
  );
  byId("count").textContent = `${matching.length.toLocaleString("en")} of ${data.total.toLocaleString("en")}`;
  byId("gallery").replaceChildren();
  showMore();
}

byId("filters").addEventListener("input", applyFilters);
byId("more").addEventListener("click", showMore);
applyFilters();
