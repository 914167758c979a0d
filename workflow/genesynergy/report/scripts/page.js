// Fills in the page's tables and charts, and runs its search and its card.
const find = (selector) => document.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];
const comparisonOf = (element) =>
  DATA.comparisons.find(({ name }) => name === element.closest("section").dataset.comparison);

// A chart is drawn when it first comes near the screen, and again when its width changes.
const resizing = new ResizeObserver((boxes) => {
  for (const { target } of boxes)
    if (target.clientWidth && target.clientWidth !== echarts.getInstanceByDom(target)?.getWidth()) target.draw();
});
const nearing = new IntersectionObserver(
  (boxes) => boxes.forEach(({ target, isIntersecting }) => isIntersecting && resizing.observe(target)),
  { rootMargin: "200px" },
);

for (const place of findAll("[data-table]"))
  place.replaceWith(tableView(comparisonOf(place).table(place.dataset.table)));

for (const own of findAll("main figure")) {
  const [{ name }, image, caption] = [own.dataset, own.querySelector("img"), own.querySelector("figcaption")];
  if (image) {
    caption.append(...figureButtons(name, () => new TextDecoder().decode(decode(image.src.split(",")[1]))));
    continue;
  }
  const comparison = comparisonOf(own);
  const columns = name.startsWith("data_")
    ? comparison.table("samples").columns.filter(({ key }) => key !== "sample")
    : [];
  const options = ["Group", ...columns.map((column) => column.heading)].map((text) => make("option", {}, text));
  const colour = make(
    "select",
    {},
    options.filter((option, place) => !place || columns[place - 1].key !== "group"),
  );
  const by = () => columns[options.indexOf(colour.selectedOptions[0]) - 1];
  const [box, buttons] = chartView(name, () => CHARTS[name](comparison, { by: by() }));
  colour.onchange = box.draw;
  own.prepend(box);
  caption.append(...buttons);
  if (columns.length) caption.prepend(make("label", {}, "Colour by ", colour));
  nearing.observe(box);
}

find("#methods h2").after(
  button("Save as text", () => save("methods.txt", `${find("#methods-text").innerText}\n`, "text/plain")),
);

// The card follows the address, so that links, bookmarks and the browser's Back button all work.
const card = find("#card");
let current = DATA.comparisons[0];
let opener;

function showCard() {
  const found = cardAt(location.hash);
  for (const box of findAll(".chart", card)) {
    nearing.unobserve(box);
    resizing.unobserve(box);
    echarts.dispose(box);
  }
  for (const box of findAll(".table", card)) fitting.unobserve(box);
  if (card.hidden) opener = document.activeElement;
  card.hidden = !found;
  if (!found) return find("#contents-of-card").replaceChildren();
  const [name, kind, title, ...contents] = found;
  current = DATA.comparisons.find((own) => own.name === name);
  const top = [make("p", { className: "kicker" }, `${kind} · ${name}`), make("h2", {}, title)];
  find("#contents-of-card").replaceChildren(make("div", {}, top, contents));
  card.scrollTop = 0;
  card.focus({ preventScroll: true });
  // The first picture is drawn at once, and the others after the card is on the screen.
  card.querySelector(".chart")?.draw();
  for (const box of findAll(".chart", card)) nearing.observe(box);
}

function closeCard() {
  if (card.hidden) return;
  history.pushState(null, "", "#");
  showCard();
  opener?.focus({ preventScroll: true });
}

addEventListener("hashchange", showCard);
addEventListener("keydown", ({ key }) => key === "Escape" && closeCard());
find("#close").onclick = closeCard;
showCard();

// The search, over every gene, pathway and sample of the study, whether it was tested or not.
const MOST_MATCHES = 8;
const [search, matches] = [find("#search"), find("#matches")];
const sampleIds = ["", ...DATA.samples];
const SAMPLES = catalogue("sample", sampleIds, sampleIds);

/** Those that have every word: whole names first, then names that start so, and among those the tested ones. */
function matching(things, query) {
  const [words, text] = [wordsOf(query), things.text()];
  const whole = words.join(" ");
  const grades = range(6).map(() => []);
  text.forEach((own, place) => {
    if (!words.every((word) => own.includes(word))) return;
    const closeness = own.includes(`\n${whole}\n`) ? 0 : own.includes(`\n${whole}`) ? 1 : 2;
    grades[2 * closeness + Boolean(untested(things, place))].push(place);
  });
  return { things, places: grades.flat(), best: grades.findIndex((own) => own.length) };
}

function untested(things, place) {
  if (things === GENES) return !ranksOf(current)[place] && "filtered out";
  return things === PATHWAYS && place > DATA.pathways.tested && "not tested";
}

function showMatches(most = MOST_MATCHES) {
  matches.hidden = !search.value.trim();
  if (matches.hidden) return;
  const kinds = [GENES, PATHWAYS, SAMPLES]
    .map((things) => matching(things, search.value))
    .filter(({ places }) => places.length);
  const list = ({ things, places }) => [
    make("p", { className: "kicker" }, `${thousands(places.length)} ${things.kind}${places.length > 1 ? "s" : ""}`),
    places.slice(0, most).map((place) => {
      const link = linkTo(current, things, place);
      const notes = [things.id[place] !== things.label[place] && things.id[place], untested(things, place)];
      link.append(make("small", {}, notes.filter(Boolean).join(" · ")));
      return link;
    }),
    places.length > most && button("Show more", () => showMatches(most + MORE_ROWS)),
  ];
  const nothing =
    "No gene of the counts, gene set or sample has that name. A gene goes by its id, or by its symbol in de.tsv.";
  matches.replaceChildren(
    make("div", {}, kinds.length ? kinds.sort((a, b) => a.best - b.best).map(list) : paragraph(nothing)),
  );
}

search.oninput = search.onfocus = () => showMatches();
search.form.onsubmit = (event) => {
  event.preventDefault();
  matches.querySelector("a")?.click();
};
search.form.onkeydown = (event) => {
  const [stops, step] = [[search, ...findAll("a, button", matches)], { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (event.key === "Escape") matches.hidden = true;
  if (!step) return;
  event.preventDefault();
  stops[stops.indexOf(document.activeElement) + step]?.focus();
};
addEventListener("click", (event) => {
  if (event.target.closest("a") || !event.composedPath().includes(search.form)) matches.hidden = true;
  if (event.target.closest("nav a")) find("nav").hidePopover();
});

// Marks the reader's place in the contents. The search opens cards in the comparison that is being read.
const reading = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      findAll("nav a")
        .find((link) => link.getAttribute("href") === `#${target.id}`)
        .classList.toggle("current", isIntersecting);
      if (isIntersecting && card.hidden && target.dataset.comparison) current = comparisonOf(target);
    }
  },
  { rootMargin: "-25% 0px -74% 0px" },
);
for (const part of findAll("main > [id]")) reading.observe(part);

addEventListener("beforeprint", () => {
  for (const own of findAll("main details")) own.open = true;
  // Paper is laid out after this, with no chance to draw again, so the style sheet scales what is drawn now.
  for (const box of findAll(".chart")) if (!echarts.getInstanceByDom(box)) box.draw();
});
