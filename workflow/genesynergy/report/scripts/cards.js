// All that the study says of one gene, pathway, sample, test or set, or why it says nothing.
// A card is its kind, its title, and its contents.
const paragraph = (...text) => make("p", {}, text);
const heading = (text) => make("h3", {}, text);
const NO_ROOM = "This study is too large for the page to carry";

function figure(name, drawn, caption) {
  const [box, buttons] = chartView(name, () => drawn);
  return make("figure", {}, box, make("figcaption", {}, caption, buttons));
}

/** Every column of one row. */
function facts(table, row, without = []) {
  const columns = table.columns.filter((column) => column.text(row) && !without.includes([column.key].flat()[0]));
  const fact = (column) => make("div", {}, make("dt", {}, column.heading), make("dd", {}, column.cell(row)));
  return make("dl", { className: "row" }, columns.map(fact));
}

const rowsWith = (table, key, place) =>
  table?.rows().filter(table.column(key)?.holding((own) => own === place) ?? (() => false)) ?? [];
const rowOf = (table, key, place) => rowsWith(table, key, place)[0];

/** The rows that hold a gene or a pathway, from each table whose rows open one kind of card. */
function mentions(comparison, opens, key, place, prefix = "") {
  return comparison.tables
    .filter((table) => table.opens === opens && !table.key.startsWith("second-"))
    .map((table) => [table, rowsWith(table, key, place)])
    .filter(([table, rows]) => rows.length || (table.left_out && !prefix))
    .map(([table, rows]) =>
      tableView(table, {
        title: prefix + table.title,
        rows,
        without: key === "gene" || key === "pathway" ? [table.column(key)] : [],
      }),
    );
}

const orElse = (parts, title, ...why) => (parts.length ? parts : [heading(title), paragraph(why)]);

/** The same card in each comparison, with the facts that differ most. */
function everywhere(comparison, things, place, tableKey, keys) {
  if (DATA.comparisons.length < 2) return [];
  const item = (other) => {
    const table = other.table(tableKey);
    const row = rowOf(table, things.kind, place);
    const columns = row === undefined ? [] : keys.map(table.column).filter((column) => column?.text(row));
    const said = columns.map((column) => `${column.heading} ${column.text(row)}`).join(", ") || "not tested";
    const link = make(
      "a",
      { href: address(other, things.kind, things.id[place]), ariaCurrent: other === comparison },
      other.name,
    );
    return make("li", {}, link, `: ${said}`);
  };
  return make("ul", { className: "everywhere" }, DATA.comparisons.map(item));
}

function otherNames(things, place) {
  const names = new Set(things.names.map((list) => list[place]).filter((name) => name && name !== things.label[place]));
  return names.size > 0 && make("p", { className: "aside" }, [...names].join(" · "));
}

function levelsFigure(cohort, gene, title) {
  const values = levels(cohort, gene);
  const caption = `A point is a sample, and a bar the median. ${cohort.pairs ? "Lines join a subject's samples." : ""}`;
  return values
    ? figure(title, stripChart(title, cohort, LEVEL, values), caption)
    : paragraph(`${NO_ROOM} this gene's values. They are in expression.tsv.gz.`);
}

function geneCard(comparison, gene) {
  const [name, de, { cohort, scope }] = [GENES.label[gene], comparison.table("de"), comparison];
  const top = [otherNames(GENES, gene), everywhere(comparison, GENES, gene, "de", ["log2_fold_change", "fdr"])];
  const row = rowOf(de, "gene", gene);
  if (row === undefined) {
    const reads = `${thousands(unpack(comparison.filtered_reads)[gene] ?? 0)} in all ${thousands(cohort.samples.length)} samples`;
    return [
      "Gene",
      name,
      top,
      paragraph(`It was filtered out for having too few reads (${reads}), so no step tested it.`),
    ];
  }
  const verdict = de.column("called")?.value(row)
    ? `It is ${de.column("called").text(row)} in ${cohort.classes[1]} than in ${cohort.classes[0]}.`
    : de.column("p_value")?.text(row)
      ? "It is not shown to differ between the groups."
      : "It has no p-value, because one sample is an outlier.";
  const sets = unpack(comparison.candidates).includes(gene)
    ? "It was a candidate, but is in none of the best sets."
    : ["It is in no set. ", scope.obc];
  return [
    "Gene",
    name,
    top,
    make("p", { className: "lead" }, verdict),
    levelsFigure(cohort, gene, name),
    facts(de, row, ["gene", "called"]),
    secondCohort(comparison, "de", rowOf(comparison.table("second-de"), "gene", gene), (second) =>
      levelsFigure(second, gene, `${name}, second cohort`),
    ),
    pathwaysOf(comparison, gene),
    orElse(
      mentions(comparison, "test", "gene", gene),
      "Tests against pathways",
      "It was tested against no pathway. ",
      scope.pea,
    ),
    mentions(comparison, "test", "driver_1", gene, "As a driving member. "),
    orElse(mentions(comparison, "set", "gene_1", gene), "Sets of genes", sets),
  ];
}

function pathwaysOf(comparison, gene) {
  const table = comparison.table("pathways");
  if (!table) return [heading("Pathways"), paragraph(comparison.scope.pathways)];
  const pathway = table.column("pathway").value;
  const rows = table.rows().filter((row) => membersOf(pathway(row))?.includes(gene));
  const leading = new Set(rows.filter((row) => runningSum(comparison, pathway(row))?.edge.includes(gene)));
  const text = (row) => (leading.has(row) ? "yes" : "no");
  const title = "Leading gene";
  const leads = { heading: title, headings: [title], shown: true, cell: text, exported: (row) => [text(row)] };
  leads.keys = (own) => own.map((row) => -leading.has(row));
  const without = ["edge", "size", "went_on"].map(table.column);
  const shown = rows.length ? [tableView(table, { title: "Pathways that hold it", rows, more: [leads], without })] : [];
  const lacking = DATA.pathways.tested + 1 - DATA.pathways.ends.length;
  return [
    orElse(shown, "Pathways", lacking ? "None was found." : "It is in none of the pathways that were tested."),
    lacking > 0 &&
      paragraph(`${NO_ROOM} the genes of its ${thousands(lacking)} lowest-ranked pathways, which may hold it.`),
  ];
}

function pathwayCard(comparison, pathway) {
  const [name, table] = [PATHWAYS.label[pathway], comparison.table("pathways")];
  const top = [otherNames(PATHWAYS, pathway), everywhere(comparison, PATHWAYS, pathway, "pathways", ["nes", "fdr"])];
  const row = rowOf(table, "pathway", pathway);
  if (row === undefined) return ["Pathway", name, top, paragraph("It was not tested. ", comparison.scope.pathways)];
  const [sum, de, members] = [runningSum(comparison, pathway), comparison.table("de"), new Set(membersOf(pathway))];
  const caption =
    "The genes are ranked by their difference between the groups. The line rises at each of the pathway's genes, " +
    "marked on the axis, and falls at all others. A peak at the left or a trough at the right means that they change together.";
  const called = table.column("called")?.text(row);
  const why =
    table.column("went_on")?.text(row) === "yes" ? comparison.scope.pea : "It was not among those selected for that.";
  return [
    "Pathway",
    name,
    top,
    make(
      "p",
      { className: "lead" },
      called ? `Its genes are ${called} in ${comparison.cohort.classes[1]}.` : "It is not shown to be enriched.",
    ),
    sum && figure(name, runningSumChart(comparison, pathway, sum), caption),
    facts(table, row, ["pathway", "called"]),
    membersOf(pathway)
      ? tableView(de, {
          title: "Its expressed genes",
          rows: de.rows().filter(de.column("gene").holding((gene) => members.has(gene))),
        })
      : paragraph(`${NO_ROOM} this pathway's genes. The leading ones are in pathways.tsv.`),
    orElse(
      mentions(comparison, "test", "pathway", pathway),
      "Tests against genes",
      "No gene was tested against it. ",
      why,
    ),
  ];
}

function sampleCard(comparison, sample) {
  const i = comparison.cohort.samples.indexOf(sample);
  if (i < 0) {
    const table = comparison.table("absent");
    const row = table?.rows().find((own) => table.column("sample").text(own) === sample);
    const having = DATA.comparisons.filter(({ cohort }) => cohort.samples.includes(sample));
    const links = having.map((other) => make("a", { href: address(other, "sample", sample) }, other.name));
    const said = paragraph(
      "It is not a sample of this comparison.",
      links.length > 0 && [" It is in ", between(links, ", "), "."],
    );
    return ["Sample", sample, said, row >= 0 && facts(table, row, ["sample"])];
  }
  const drawn = componentChart(comparison, { marked: [i], mark: "This sample", named: [i] });
  return [
    "Sample",
    sample,
    figure(sample, drawn),
    facts(comparison.table("samples"), comparison.cohort.rows()[i], ["sample"]),
  ];
}

/** `values` less what the study-wide factors explain within each class. Their basis is orthonormal. */
function withoutFactors(comparison, values) {
  return comparison.factors.map(unpack).reduce((rest, basis) => {
    const weight = rest.reduce((sum, value, i) => sum + value * basis[i], 0);
    return rest.map((value, i) => value - weight * basis[i]);
  }, values);
}

function testCard(comparison, table, row) {
  const { cohort } = comparison;
  const [gene, pathway] = [table.column("gene")?.value(row), table.column("pathway").value(row)];
  const name = gene ? GENES.label[gene] : table.column("environment").text(row);
  const title = `${name} × ${PATHWAYS.label[pathway]}`;
  const ofSamples = (packed) => cohort.samples.map((_, i) => unpack(packed)[i] ?? NaN);
  const score = ofSamples(comparison.scores[PATHWAYS.id[pathway]]);
  const values = gene ? levels(cohort, gene) : ofSamples(comparison.environment[name]);
  const slopes = ["slope_control", "slope_case"].map((key) => table.column(key)?.value(row) ?? NaN);
  const unit = gene ? `${shorten(name, 20)}, ${LEVEL}` : name;
  const pictures = [];
  if (!values) pictures.push(paragraph(`${NO_ROOM} this gene's values. They are in expression.tsv.gz.`));
  else if (slopes.every(Number.isFinite)) {
    const adjusted = gene && comparison.factors.length > 0;
    const y = adjusted ? withoutFactors(comparison, values) : values;
    const drawn = scatterChart(title, cohort, ["Pathway's score", score], [unit, y], {
      lines: classLines(cohort, score, y, slopes),
    });
    const note = adjusted ? " Study-wide factors are taken out of the gene." : "";
    const caveat = " The slopes also allow for any covariates and pairs, so the points may not lie along them.";
    pictures.push(
      figure(
        title,
        drawn,
        `Lines of different slope mean that it follows the pathway differently in the two groups.${note}${caveat}`,
      ),
    );
  } else {
    const known = values.filter(Number.isFinite);
    // With many ties, the median may be the largest value.
    const [middle, most] = [median(known), Math.max(...known)];
    const slots = values.map((value, i) =>
      Number.isNaN(value) ? NaN : 2 * (value > middle || value === most) + cohort.labels[i],
    );
    const names = ["Low", "Low", "High", "High"];
    const halves = stripChart(title, cohort, "Pathway's score", score, {
      slots,
      names,
      across: `${shorten(name, 20)}, split at its median`,
    });
    pictures.push(
      figure(
        title,
        halves,
        "In an interaction, the gap between the groups is not the same on the left as on the right. Covariates are not taken out.",
      ),
      figure(`${title} samples`, scatterChart(title, cohort, ["Pathway's score", score], [unit, values])),
    );
  }
  const second = comparison.table("second-pea");
  const retested = second?.rows().find((own) => rowAddress(second, own) === rowAddress(table, row));
  const verdict = table.column("called")?.value(row)
    ? "It passes the FDR."
    : "It does not pass the FDR, so the pattern may be chance.";
  return [
    table.title,
    title,
    make("p", { className: "lead" }, table.column("p_value")?.text(row) ? verdict : "It has no p-value."),
    pictures,
    facts(table, row, ["called"]),
    secondCohort(comparison, "pea", retested),
  ];
}

/** A set's calls, and its genes two at a time, with the miscalled samples ringed. */
function setFigures(cohort, genes, row, title) {
  const chances = calls(cohort, row);
  const marked = chances ? range(chances.length).filter((i) => chances[i] > 0.5 !== Boolean(cohort.labels[i])) : [];
  const look = { marked, mark: "Miscalled" };
  const axes = genes.map((gene) => [`${shorten(GENES.label[gene], 20)}, ${LEVEL}`, levels(cohort, gene)]);
  const pairs = axes.flatMap((x, place) => axes.slice(place + 1).map((y) => scatterChart(title, cohort, x, y, look)));
  const drawn = genes.length > 1 ? pairs : [stripChart(title, cohort, ...axes[0], look)];
  const chance = `Probability of ${shorten(cohort.classes[1], 20)}`;
  return [
    drawn.map((own, place) => figure(`${title} ${place + 1}`, own)),
    chances
      ? figure(
          `${title} calls`,
          stripChart(title, cohort, chance, chances, { ...look, y: { min: 0, max: 1, interval: 0.25 } }),
          "A sample is called by whether its probability is above a half.",
        )
      : paragraph(`${NO_ROOM} this set's calls.`),
  ];
}

function setCard(comparison, table, row) {
  const [genes, title, de] = [
    table.column("gene_1").places(row),
    table.column("gene_1").text(row),
    comparison.table("de"),
  ];
  const pictures = (cohort, name) =>
    genes.every((gene) => levels(cohort, gene))
      ? setFigures(cohort, genes, row, name)
      : paragraph(`${NO_ROOM} these genes' values.`);
  return [
    "Set of genes",
    title,
    paragraph(
      "The classifier was fitted to the samples that are drawn here, so it may miscall fewer of them than it will of new ones.",
    ),
    pictures(comparison.cohort, title),
    facts(table, row),
    tableView(de, { title: "Its genes, each alone", rows: genes.map((gene) => rowOf(de, "gene", gene)) }),
    secondCohort(comparison, "obc", row, (second) => pictures(second, `${title}, second cohort`)),
  ];
}

/** A row of a table of the validation, with `pictures` of the second cohort if the finding was measured there. */
function secondCohort(comparison, stage, row, pictures) {
  const table = comparison.table(`second-${stage}`);
  if (!comparison.second) return [];
  if (!table || row === undefined)
    return [heading("In the second cohort"), paragraph("Only findings were tested there.")];
  const measured = !table.column("reason")?.text(row);
  const names = ["gene", "gene_1", "pathway", "method", "environment", "row"];
  return [heading("In the second cohort"), facts(table, row, names), measured && pictures?.(comparison.second)];
}

/** The card at an address, or null. */
function cardAt(hash) {
  // Unlike decodeURIComponent, this does not fail on an address that was cut short.
  const decoded = (part) => new URLSearchParams(`part=${part.replace(/[+&]/g, encodeURIComponent)}`).get("part");
  const [name, kind, id] = hash.slice(1).split("/").map(decoded);
  const comparison = DATA.comparisons.find((own) => own.name === name);
  if (!comparison || !id) return null;
  const [gene, pathway, table] = [GENES.id.indexOf(id), PATHWAYS.id.indexOf(id), comparison.table(kind)];
  const open = { test: testCard, set: setCard }[table?.opens];
  if (kind === "gene" && gene > 0) return [name, ...geneCard(comparison, gene)];
  if (kind === "pathway" && pathway > 0) return [name, ...pathwayCard(comparison, pathway)];
  if (kind === "sample") return [name, ...sampleCard(comparison, id)];
  return open && id - 1 in table.rows() ? [name, ...open(comparison, table, id - 1)] : null;
}
