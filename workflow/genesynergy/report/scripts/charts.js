// The pictures that are drawn on demand, as options for ECharts. A point may have a `tip`, and an `href` to open.
// The colours are those of drawing.py.
const [BLUE, RED, INK, MUTED, GREY] = ["#0072B2", "#D55E00", "#1d2733", "#5b6673", "#b4bcc5"];
const CLASS_COLOURS = [BLUE, RED];
const CLASS_SYMBOLS = ["circle", "triangle"];
const CATEGORIES = [BLUE, RED, "#009E73", "#E69F00", "#CC79A7", "#56B4E9", INK, "#d4c400"];
// Viridis, from low to high.
const GRADIENT = ["#440154", "#3b528b", "#21918c", "#5ec962", "#dcc600"];
const LEVEL = "log2(CPM + 1)";
// As in page.css, which keeps a chart's room until it is drawn.
const HEIGHT = 330;
// A figure is saved at one size, whatever the screen.
const SAVED = { width: 560, height: 400 };

/** A name that fits a figure. SVG cannot hold control characters. */
function shorten(name, length) {
  const letters = [...name.toWellFormed().replace(/[\p{Cc}\ufffe\uffff]/gu, " ")];
  return letters.length <= length ? letters.join("") : `${letters.slice(0, length - 1).join("")}…`;
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function median(values) {
  const order = Float64Array.from(values).sort();
  return (order[(order.length - 1) >> 1] + order[order.length >> 1]) / 2;
}

const axis = (name, more) => ({
  type: "value",
  name: shorten(name, 50),
  nameLocation: "middle",
  nameGap: 28,
  nameTextStyle: { color: INK },
  scale: true,
  splitLine: { show: false },
  axisLine: { show: true, onZero: false, lineStyle: { color: GREY } },
  axisTick: { show: true },
  ...more,
  axisLabel: { color: MUTED, hideOverlap: true, ...more?.axisLabel },
});

const curve = (data, color, more) => ({
  type: "line",
  data,
  color,
  symbol: "none",
  silent: true,
  ...more,
  lineStyle: { width: 1.5, ...more?.lineStyle },
});

/** `point` gives the tip and the href of a point that has none of its own. */
function chart(title, xAxis, yAxis, series, point = ({ data }) => data) {
  const names = series.filter((own) => own.name).map((own) => own.name);
  const keys = {
    left: 4,
    top: 26,
    right: 4,
    itemWidth: 11,
    itemHeight: 11,
    itemGap: 8,
    padding: 2,
    selectedMode: false,
  };
  const stamp = { type: "text", left: 4, bottom: 2, style: { text: "Simulated data", fill: MUTED, fontSize: 10 } };
  return {
    point,
    option: (width) => ({
      animation: false,
      backgroundColor: "white",
      textStyle: { fontFamily: "Arial, sans-serif" },
      title: {
        text: shorten(title, Math.floor(width / 7.6)),
        left: 2,
        top: 2,
        textStyle: { fontSize: 14, color: INK },
      },
      legend: { ...keys, data: names, textStyle: { color: INK } },
      // The legend wraps. A letter takes about 6.5 pixels, and a key as much as five letters.
      grid: {
        left: 56,
        right: 18,
        bottom: 50,
        top: 42 + 20 * Math.ceil((6.5 * ["", ...names].join("key  ").length) / width),
      },
      tooltip: {
        confine: true,
        transitionDuration: 0,
        formatter: (own) => make("div", { className: "tip" }, point(own).tip),
      },
      graphic: DATA.simulated ? [stamp] : [],
      xAxis,
      yAxis,
      series,
    }),
  };
}

/** A point for each sample that has an x and a y. `groups` are [name, colour, samples], by default the classes. */
function samplePoints(cohort, x, y, { groups = classesOf(cohort), tip, marked = [], mark, named = [] }) {
  const symbolSize = cohort.samples.length > 500 ? 5 : cohort.samples.length > 60 ? 7.5 : 10;
  const points = (samples, shaped) =>
    samples
      .filter((i) => Number.isFinite(x[i] + y[i]))
      .map((i) => ({
        value: [x[i], y[i]],
        name: shorten(cohort.samples[i], 20),
        symbol: shaped ? CLASS_SYMBOLS[cohort.labels[i]] : undefined,
        label: { show: shaped && named.includes(i) },
        tip: `${cohort.samples[i]}\n${cohort.classes[cohort.labels[i]]}\n${tip(i)}`,
        href: cohort.address?.(i),
      }));
  const label = { formatter: ({ name }) => name, position: "top", fontSize: 10, color: INK };
  const look = { type: "scatter", symbolSize, label, labelLayout: { hideOverlap: true }, itemStyle: { opacity: 0.8 } };
  const series = groups.map(([name, color, samples, symbol]) => {
    const data = points(samples, true);
    return { ...look, name: `${shorten(name, 22)} (${thousands(data.length)})`, color, symbol, data };
  });
  const ring = { color: "transparent", borderColor: INK, borderWidth: 1.3, opacity: 1 };
  const rings = { type: "scatter", symbolSize: symbolSize + 6, itemStyle: ring, data: points(marked), silent: true };
  return marked.length ? [...series, { ...rings, name: `${mark} (${thousands(marked.length)})` }] : series;
}

const inClass = (cohort, label) => range(cohort.samples.length).filter((i) => cohort.labels[i] === label);
const classesOf = (cohort) =>
  cohort.classes.map((name, label) => [name, CLASS_COLOURS[label], inClass(cohort, label), CLASS_SYMBOLS[label]]);

/** Values side by side, with a bar at each median. `slots` puts each sample at one of `names`, by default its class. */
function stripChart(title, cohort, name, values, { slots = cohort.labels, names = cohort.classes, y, ...look } = {}) {
  // Multiples of the golden ratio spread the points evenly, and the same way each time. Partners get the same shift.
  const x = slots.map((slot, i) => slot + 0.5 * (((0.618034 * (cohort.pairs?.[i] || i)) % 1) - 0.5));
  const medians = names.flatMap((_, slot) => {
    const middle = median(values.filter((_, i) => slots[i] === slot));
    return Number.isNaN(middle) ? [] : [[slot - 0.33, middle], [slot + 0.33, middle], null];
  });
  const pairs = Map.groupBy(range(x.length), (i) => (slots === cohort.labels && cohort.pairs?.[i]) || 0);
  pairs.delete(0);
  const joins = [...pairs.values()].flatMap((pair) => [...pair.map((i) => [x[i], values[i]]), null]);
  const tip = (i) => `${name}: ${FORMATS.two(values[i])}`;
  const ticks = { customValues: range(names.length) };
  const axisLabel = { ...ticks, color: INK, hideOverlap: false, formatter: (slot) => shorten(names[slot] ?? "", 22) };
  const across = axis(look.across ?? "", { min: -0.5, max: names.length - 0.5, axisLabel, axisTick: ticks });
  return chart(title, across, axis(name, y), [
    ...samplePoints(cohort, x, values, { tip, ...look }),
    curve(medians, INK, { id: "medians", z: 5, lineStyle: { width: 2 } }),
    curve(joins, GREY, { id: "pairs", z: 1, lineStyle: { width: 0.8 } }),
  ]);
}

/** `across` and `up` are each a name and a value for every sample. */
function scatterChart(title, cohort, [across, x], [up, y], { lines = [], more = () => "", ...look } = {}) {
  const tip = (i) => `${across}: ${FORMATS.two(x[i])}\n${up}: ${FORMATS.two(y[i])}${more(i)}`;
  return chart(title, axis(across), axis(up), [...samplePoints(cohort, x, y, { tip, ...look }), ...lines]);
}

/** A line through each class's means, with that class's slope. */
function classLines(cohort, x, y, slopes) {
  return slopes.map((slope, label) => {
    const own = inClass(cohort, label).filter((i) => Number.isFinite(x[i] + y[i]));
    const [xs, ys] = [own.map((i) => x[i]), own.map((i) => y[i])];
    const ends = [Math.min(...xs), Math.max(...xs)].map((end) => [end, mean(ys) + slope * (end - mean(xs))]);
    return curve(ends, CLASS_COLOURS[label], { id: `slope ${label}`, z: 5, lineStyle: { width: 2 } });
  });
}

function runningSumChart(comparison, pathway, { steps, edge }) {
  const [last, leading] = [unpack(comparison.ranked).length, new Set(edge)];
  const path = steps.flatMap(({ rank, before, after }) => [
    [rank - 1, before],
    [rank, after],
  ]);
  const members = (name, color, leads) => {
    const data = steps
      .filter(({ gene }) => leading.has(gene) === leads)
      .map(({ gene, rank }) => ({
        value: [rank, 0],
        tip: `${GENES.label[gene]}\nRank ${thousands(rank)}`,
        href: address(comparison, "gene", GENES.id[gene]),
      }));
    return {
      type: "scatter",
      name: `${name} (${thousands(data.length)})`,
      color,
      data,
      symbol: "rect",
      symbolSize: [2, 18],
    };
  };
  const [control, ill] = comparison.cohort.classes.map((name) => shorten(name, 12));
  const across = axis(`Genes, from higher in ${ill} to higher in ${control}`, { min: 0, max: last });
  return chart(PATHWAYS.label[pathway], across, axis("Running sum", { scale: false, nameGap: 34 }), [
    members("Leading genes", RED, true),
    members("Other members", GREY, false),
    curve([[0, 0], ...path, [last, 0]], INK, { id: "sum" }),
  ]);
}

/** A point for each row of the table of single genes. `x` and `y` take a row. */
function geneChart(title, comparison, [across, x], [up, y], named = 0) {
  const table = comparison.table("de");
  const [gene, called, change, fdr] = ["gene", "called", "log2_fold_change", "fdr"].map(table.column);
  const ill = shorten(comparison.cohort.classes[1], 14);
  const kinds = [
    ["Not shown to differ", GREY, []],
    [`Lower in ${ill}`, BLUE, []],
    [`Higher in ${ill}`, RED, []],
  ];
  const drawn = table.rows().filter((row) => Number.isFinite(x(row) + y(row)));
  for (const row of drawn) kinds[called?.value(row) ? 1 + (change.value(row) > 0) : 0][2].push(row);
  const look = { type: "scatter", symbolSize: 4.5, large: true, progressive: 0, itemStyle: { opacity: 0.75 } };
  const series = kinds.map(([name, color, rows]) => ({
    ...look,
    name,
    color,
    data: rows.map((row) => [x(row), y(row)]),
  }));
  const best = drawn.slice(0, named).filter((row) => called?.value(row));
  const label = { show: true, position: "top", distance: 3, fontSize: 10, color: INK, formatter: ({ name }) => name };
  const data = best.map((row) => ({ name: shorten(gene.text(row), 16), value: [x(row), y(row)] }));
  series.push({
    type: "scatter",
    data,
    label,
    labelLayout: { hideOverlap: true },
    symbolSize: 4.5,
    color: "transparent",
    silent: true,
  });
  return chart(title, axis(across), axis(up), series, ({ seriesIndex, dataIndex }) => {
    const row = kinds[seriesIndex][2][dataIndex];
    return {
      tip: `${gene.text(row)}\nlog2 fold change ${change.text(row)}\nFDR ${fdr.text(row)}`,
      href: rowAddress(table, row),
    };
  });
}

/** Groups for `samplePoints` by a column of the table of samples: fifths of its numbers, or its commonest words. */
function groupsBy(comparison, column) {
  const texts = comparison.cohort.rows().map(column.text);
  const [samples, distinct] = [range(texts.length), [...new Set(texts)].filter(Boolean)];
  const number = (text) => Number(text.replaceAll(",", column.isNumber ? "" : "."));
  const areNumbers = distinct.every((text) => Number.isFinite(number(text)));
  const order = areNumbers ? (a, b) => number(a) - number(b) : collator.compare;
  const members = Map.groupBy(samples, (i) => texts[i]);
  let levels;
  if (areNumbers && distinct.length > GRADIENT.length) {
    const all = texts.filter(Boolean).sort(order);
    const fifths = Map.groupBy(distinct.sort(order), (text) =>
      Math.floor((GRADIENT.length * all.indexOf(text)) / all.length),
    );
    levels = [...fifths].map(([fifth, own]) => [own[1] ? `${own[0]} to ${own.at(-1)}` : own[0], GRADIENT[fifth], own]);
  } else {
    const common = distinct.toSorted((a, b) => members.get(b).length - members.get(a).length);
    levels = common
      .splice(0, CATEGORIES.length)
      .sort(order)
      .map((text, place) => [text, CATEGORIES[place], [text]]);
    levels.push([`${thousands(common.length)} other values`, MUTED, common]);
  }
  return [...levels, ["No value", GREY, [""]]]
    .map(([name, colour, own]) => [name, colour, own.flatMap((text) => members.get(text) ?? [])])
    .filter(([, , own]) => own.length);
}

/** Two columns of the table of samples. Flagged samples are named, and `look` may have a column to colour `by`. */
function sampleChart(title, comparison, [across, x], [up, y], { by, ...look } = {}) {
  const [{ cohort }, table] = [comparison, comparison.table("samples")];
  const values = (key) => cohort.rows().map(table.column(key).value);
  const named = range(cohort.samples.length).filter((i) => table.column("flags")?.value(cohort.rows()[i]));
  const colours = by && {
    groups: groupsBy(comparison, by),
    more: (i) => `\n${by.heading}: ${by.text(cohort.rows()[i])}`,
  };
  const name = by ? `${title}, by ${by.heading}` : title;
  return scatterChart(name, cohort, [across, values(x)], [up, values(y)], { named, ...colours, ...look });
}

function componentChart(comparison, look) {
  const named = (key) => [comparison.table("samples").column(key).heading.replace(")", " of the variance)"), key];
  return sampleChart("Principal components", comparison, named("pc1"), named("pc2"), look);
}

// These stand in for the files of the same names. page.py lists them too.
const CHARTS = {
  de_volcano(comparison) {
    const [change, p] = ["log2_fold_change", "p_value"].map(comparison.table("de").column);
    const height = (row) => -Math.log10(Math.max(p.value(row), 1e-300));
    return geneChart("Volcano plot", comparison, ["log2 fold change", change.value], ["−log10 p", height], 10);
  },
  de_ma(comparison) {
    const [change, count] = ["log2_fold_change", "base_mean"].map(comparison.table("de").column);
    const level = (row) => Math.log10(Math.max(count.value(row), 0.01));
    return geneChart("MA plot", comparison, ["log10 mean count", level], ["log2 fold change", change.value]);
  },
  data_pca: componentChart,
  data_libraries: (comparison, look) =>
    sampleChart(
      "Library sizes",
      comparison,
      ["Reads in expressed genes (millions)", "millions"],
      ["TMM factor", "tmm_factor"],
      look,
    ),
  data_factors: (comparison, look) =>
    sampleChart(
      "The first hidden factor",
      comparison,
      ["Hidden factor 1", "factor"],
      ["Distance from the group", "distance"],
      look,
    ),
};

/** A box for a chart, with buttons that save it. `get` gives the chart, and is first called by the box's `draw`. */
function chartView(name, get) {
  const box = make("div", { className: "chart", role: "img" });
  let drawn;
  box.draw = () => {
    const old = echarts.getInstanceByDom(box);
    const instance =
      old ?? echarts.init(box, null, { height: HEIGHT, devicePixelRatio: Math.max(2, devicePixelRatio) });
    if (old) old.resize();
    else instance.on("click", (own) => (location.hash = drawn.point(own).href ?? location.hash));
    drawn = get();
    const option = drawn.option(box.clientWidth);
    instance.setOption(option, { notMerge: true });
    box.ariaLabel = option.title.text;
  };
  function svg() {
    const instance = echarts.init(null, null, { renderer: "svg", ssr: true, ...SAVED });
    instance.setOption(get().option(SAVED.width));
    const text = instance.renderToSVGString();
    instance.dispose();
    return text;
  }
  return [box, figureButtons(name, svg)];
}
