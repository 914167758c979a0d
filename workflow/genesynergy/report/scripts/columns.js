// The kinds of column. Each gives a row's `value`, its `text`, its `cell` and its `exported` fields, and may give a
// `matcher` for a word and `keys` to sort by. A missing number is NaN.
const collator = new Intl.Collator("en", { numeric: true });
const thousands = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const fixed = (digits) => (value) => value.toFixed(digits).replace(/^-(?=[0.]*$)/, "");
const FORMATS = {
  count: thousands,
  two: fixed(2),
  three: fixed(3),
  percent: (value) => `${fixed(1)(100 * value)}%`,
  p: (value) => (value < 1e-300 ? "< 1e-300" : value < 0.001 ? value.toExponential(1) : value.toPrecision(2)),
};

/** An element. Its children are nodes or text, and nothing is ever parsed as HTML. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// Lone surrogates cannot be encoded.
const address = (comparison, ...place) =>
  `#${[comparison.name, ...place].map((part) => encodeURIComponent(String(part).toWellFormed())).join("/")}`;
const linkTo = (comparison, things, place) =>
  make("a", { href: address(comparison, things.kind, things.id[place]) }, things.label[place]);
const between = (parts, separator) => parts.flatMap((part, i) => (i ? [separator, part] : [part]));

function numberColumn({ heading, kind, parts: [packed] }) {
  const value = (row) => unpack(packed)[row] ?? NaN;
  const text = (row) => (Number.isNaN(value(row)) ? "" : FORMATS[kind](value(row)));
  const digits = packed.type === "float32" ? 7 : 15;
  const exported = (row) => [Number.isNaN(value(row)) ? "" : Number(value(row).toPrecision(digits))];
  return { isNumber: true, headings: [heading], value, text, cell: text, exported, keys: (rows) => rows.map(value) };
}

/** A column of words, genes or pathways. A row may have several of them. */
function nameColumn({ heading, kind, parts, words }, comparison) {
  const things = words ? catalogue(null, words, words) : kind.includes("gene") ? GENES : PATHWAYS;
  const separator = kind === "genes" ? " + " : ", ";
  const places = (row) => parts.map((part) => unpack(part)[row]).filter(Boolean);
  const joined = (names, row) =>
    places(row)
      .map((place) => names[place])
      .join(separator);
  const value = (row) => unpack(parts[0])[row] ?? 0;
  const text = parts.length > 1 ? (row) => joined(things.label, row) : (row) => things.label[value(row)];
  const holding = (wanted) => {
    const arrays = parts.map(unpack);
    return (row) => arrays.some((array) => wanted(array[row] ?? 0));
  };
  return {
    things,
    places,
    value,
    text,
    holding,
    headings: words ? [heading] : [heading, `${heading}: id`],
    cell: words
      ? text
      : (row) =>
          between(
            places(row).map((place) => linkTo(comparison, things, place)),
            separator,
          ),
    exported: (row) => (words ? [text(row)] : [text(row), joined(things.id, row)]),
    matcher(word) {
      const found = things.text().map((own) => own.includes(word));
      return holding((place) => found[place]);
    },
    keys(rows) {
      const texts = rows.map(text);
      const order = new Map([...new Set(texts)].sort(collator.compare).map((own, rank) => [own, own ? rank : NaN]));
      return texts.map((own) => order.get(own));
    },
  };
}

/** A pathway's leading genes. A gene's whole name matches every pathway that holds it, leading or not. */
function edgeColumn({ heading, parts: [packed] }, comparison) {
  const edge = (row) => runningSum(comparison, unpack(packed)[row])?.edge ?? [];
  const text = (row) =>
    edge(row)
      .map((gene) => GENES.label[gene])
      .join(";");
  return {
    headings: [heading],
    text,
    exported: (row) => [text(row)],
    cell(row) {
      const genes = edge(row);
      const links = genes.slice(0, 3).map((gene) => linkTo(comparison, GENES, gene));
      return [between(links, ", "), genes.length > 3 && ` and ${thousands(genes.length - 3)} more`];
    },
    matcher(word) {
      const genes = GENES.called(word).filter((gene) => ranksOf(comparison)[gene]);
      return (row) => genes.some((gene) => membersOf(unpack(packed)[row])?.includes(gene));
    },
  };
}

for (const comparison of DATA.comparisons) {
  for (const table of comparison.tables) {
    table.comparison = comparison;
    table.rows = once(() => range(table.length));
    table.columns = table.columns.map((column) => {
      const kind = column.kind in FORMATS ? numberColumn : column.kind === "edge" ? edgeColumn : nameColumn;
      return { ...column, ...kind(column, comparison) };
    });
    table.column = (key) => table.columns.find((column) => [column.key].flat()[0] === key);
  }
  comparison.table = (key) => comparison.tables.find((table) => table.key === key);
  const { cohort } = comparison;
  cohort.address = (i) => address(comparison, "sample", cohort.samples[i]);
  // Each sample's row in the table of samples, which has the flagged ones first.
  cohort.rows = once(() => {
    const table = comparison.table("samples");
    const rows = new Map(table.rows().map((row) => [table.column("sample").text(row), row]));
    return cohort.samples.map((sample) => rows.get(sample));
  });
}
