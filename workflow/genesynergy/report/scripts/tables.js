// A table to search, sort, page and save. All of those work on all its rows, and only those showing become elements.
const FIRST_ROWS = 10;
const MORE_ROWS = 50;
const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);

// A table that does not fit its box gives each row a block of its own, so that no column is cut off.
const fitting = new ResizeObserver((boxes) => requestAnimationFrame(() => boxes.forEach(({ target }) => fit(target))));

function fit(box) {
  box.classList.remove("stacked");
  box.classList.toggle("stacked", box.querySelector("table").offsetWidth > box.clientWidth + 1);
}

/** Where a click on a row leads. */
function rowAddress(table, row) {
  const { comparison, opens } = table;
  // A test in the second cohort leads to the discovery's, whose method and row it names.
  const [method, number] = [table.column("method")?.text(row) ?? table.key, table.column("row")?.value(row) ?? row + 1];
  if (opens === "test" || opens === "set") return address(comparison, opens === "set" ? "obc" : method, number);
  const column = table.column(opens);
  return column?.value(row) ? address(comparison, opens, column.things.id[column.value(row)]) : null;
}

/** The rows in order of a column. Empty cells go last either way, and ties keep their rank. */
function sorted(rows, column, sign) {
  const keys = Float64Array.from(column.keys(rows), (key) => (Number.isNaN(key) ? Infinity : sign * key));
  return range(rows.length)
    .sort((a, b) => keys[a] - keys[b] || a - b)
    .map((place) => rows[place]);
}

/** A card passes its own `title`, the `rows` that concern it, and any `more` columns or columns to leave `without`. */
function tableView(table, { title = table.title, rows: own, more = [], without = [] } = {}) {
  const all = own ?? table.rows();
  const columns = [...table.columns, ...more];
  const shown = columns.filter((column) => column.shown && !without.includes(column));
  const views = own ? [] : table.views;
  const options = [...views.map(([name]) => name), "All rows"].map((name) => make("option", {}, name));
  const view = make("select", { hidden: !views.length, ariaLabel: `Rows of ${title}` }, options);
  const search = make("input", { type: "search", placeholder: "Filter by name", ariaLabel: `Filter ${title}` });
  const [body, status] = [make("tbody"), make("output")];
  let [ordered, found, order, limit, viewWasChosen] = [all, all, "", FIRST_ROWS, false];
  const showMore = button("Show more", () => show(limit + MORE_ROWS));

  const headings = shown.map((column) => {
    const name = column.keys ? make("button", { type: "button", onclick: () => sort(column) }, column.heading) : null;
    return make("th", { className: column.isNumber ? "number" : column.kind }, name ?? column.heading);
  });

  function sort(column) {
    const heading = headings[shown.indexOf(column)];
    const direction = heading.ariaSort === "ascending" ? "descending" : "ascending";
    for (const other of headings) other.ariaSort = other === heading ? direction : null;
    ordered = sorted(all, column, direction === "ascending" ? 1 : -1);
    order = `, by ${column.heading}, ${direction}`;
    ask();
  }

  // A view that the reader did not choose must not hide the answer to a search or a sort.
  function ask() {
    if (!viewWasChosen) view.selectedIndex = views.length;
    filter();
  }

  function filter() {
    const mask = views[view.selectedIndex]?.[1];
    found = mask ? ordered.filter((row) => unpack(mask)[row]) : ordered;
    for (const word of wordsOf(search.value)) {
      const matchers = shown.flatMap((column) => column.matcher?.(word) ?? []);
      found = found.filter((row) => matchers.some((matches) => matches(row)));
    }
    show(FIRST_ROWS);
  }

  function line(row) {
    const cells = shown.map((column, place) => {
      const cell = make("td", { className: headings[place].className }, column.cell(row));
      cell.dataset.heading = column.heading;
      return cell;
    });
    const href = table.opens && rowAddress(table, row);
    if (!href) return make("tr", {}, cells);
    // A row's names would lead to their own cards, where the reader expects the row's. That card links to them.
    if (table.opens === "test" || table.opens === "set") {
      for (const link of cells.flatMap((cell) => [...cell.querySelectorAll("a")])) link.href = href;
    }
    const onclick = ({ target }) => target.closest("a") || (location.hash = href);
    const onkeydown = (event) => event.key === "Enter" && onclick(event);
    return make(
      "tr",
      { className: "opens", tabIndex: cells[0].querySelector("a") ? -1 : 0, onclick, onkeydown },
      cells,
    );
  }

  function show(most) {
    limit = most;
    body.replaceChildren(...found.slice(0, limit).map(line));
    const which = found.length ? `Rows 1 to ${thousands(body.rows.length)} of ${thousands(found.length)}` : "No rows";
    const matching = search.value.trim() && ` that match “${search.value.trim()}”`;
    const among = view.selectedIndex < views.length ? ` in the view “${view.value}”` : "";
    const total = found.length < all.length ? ` (the table has ${thousands(all.length)})` : "";
    status.value = `${which}${matching}${among}${total}${order}.`;
    showMore.hidden = found.length <= limit;
    if (box.isConnected) fit(box);
  }

  if (views[0]?.[0] !== table.first_view) view.selectedIndex = views.length;
  search.hidden = all.length <= FIRST_ROWS;
  search.oninput = ask;
  view.onchange = () => {
    viewWasChosen = true;
    filter();
  };
  const file = table.file && make("span", { className: "file" }, `${table.comparison.name}/${table.file}`);
  const saveRows = button("CSV", () => saveCsv(`${table.comparison.name}_${title}`, columns, found));
  const box = make(
    "div",
    { className: "table" },
    make("div", { className: "bar" }, make("h3", {}, title), view, search),
    !own && make("p", { className: "caption" }, table.caption, " ", file),
    table.left_out && make("p", { className: "left-out" }, table.left_out),
    make("table", {}, make("thead", {}, make("tr", {}, headings)), body),
    make("p", { className: "foot" }, status, showMore, saveRows),
  );
  box.dataset.table = table.key;
  filter();
  fitting.observe(box);
  return box;
}
