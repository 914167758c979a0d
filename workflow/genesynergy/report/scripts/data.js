// Reads what embedded.py packed. Genes and pathways are known by their places, counted from 1; 0 is none.
const DATA = JSON.parse(document.querySelector("#data").textContent);
const TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

function once(make) {
  let made;
  return () => (made ??= make());
}

function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function unpack(packed) {
  if (packed.array) return packed.array;
  const { buffer } = decode(packed.bytes);
  const huge = packed.type === "uint64";
  return (packed.array = huge ? Float64Array.from(new BigUint64Array(buffer), Number) : new TYPES[packed.type](buffer));
}

/** One row of a matrix of bytes, or null if the page does not carry it. */
function byteRow(base64, row, length) {
  const width = 4 * Math.ceil(length / 3);
  const own = row < 0 ? "" : base64.slice(row * width, (row + 1) * width);
  return own ? [...decode(own).subarray(0, length)] : null;
}

const range = (length) => Array.from({ length }, (_, i) => i);

/** Things to look up. `names` are lists that give each one's label, its id, and any other names. */
function catalogue(kind, label, id, ...others) {
  const names = [label, id, ...others.filter((list) => list.length)];
  // A line break on each side of a name lets `includes` ask for a whole name, or for its start.
  const lines = (place) => `\n${names.map((list) => list[place]).join("\n")}\n`.toLowerCase();
  const text = once(() => id.map((_, place) => (place ? lines(place) : "")));
  const having = (word) => text().flatMap((own, place) => (own.includes(word) ? [place] : []));
  return { kind, label, id, names, text, called: (word) => having(`\n${word}\n`) };
}

const { id: geneIds, symbol: geneSymbols, ensembl, entrez } = DATA.genes;
const GENES = catalogue(
  "gene",
  geneIds.map((id, place) => geneSymbols[place] || id),
  geneIds,
  ensembl,
  entrez,
);
const PATHWAYS = catalogue("pathway", DATA.pathways.label, DATA.pathways.id);

/** The genes of a pathway that some comparison expresses, or null if the page does not carry them. */
function membersOf(pathway) {
  const { ends, members } = DATA.pathways;
  return pathway < ends.length ? unpack(members).subarray(ends[pathway - 1], ends[pathway]) : null;
}

/** Each sample's log2(CPM + 1) for a gene, or null. */
function levels(cohort, gene) {
  const row = unpack(cohort.genes).indexOf(gene);
  const bytes = byteRow(cohort.values, row, cohort.samples.length);
  return bytes?.map((byte) => unpack(cohort.lows)[row] + byte * unpack(cohort.steps)[row]) ?? null;
}

/** Each sample's probability of being a case, by the set in a row of obc.tsv, or null. */
function calls(cohort, row) {
  const bytes = byteRow(cohort.calls, row, cohort.samples.length);
  return bytes?.every(Boolean) ? bytes.map((byte) => (byte - 1) / 254) : null;
}

/** Each gene's place in the comparison's ranking, counted from 1. It is 0 for a gene that was filtered out. */
function ranksOf(comparison) {
  if (!comparison.ranks) {
    comparison.ranks = new Uint32Array(GENES.id.length);
    unpack(comparison.ranked).forEach((gene, rank) => (comparison.ranks[gene] = rank + 1));
  }
  return comparison.ranks;
}

/** GSEA's running sum just before and after each member of a pathway, and the members up to its extreme. */
function runningSum(comparison, pathway) {
  const [ranked, weights, all] = [unpack(comparison.ranked), unpack(comparison.weights), ranksOf(comparison)];
  const ranks = Uint32Array.from(membersOf(pathway) ?? [], (gene) => all[gene])
    .filter(Boolean)
    .sort();
  if (!ranks.length || ranks.length === ranked.length) return null;
  const total = ranks.reduce((sum, rank) => sum + weights[rank - 1], 0);
  let [risen, peak, trough] = [0, 0, 0];
  const steps = Array.from(ranks, (rank, place) => {
    const before = risen - (rank - 1 - place) / (ranked.length - ranks.length);
    const rise = weights[rank - 1] / total;
    risen += rise;
    return { gene: ranked[rank - 1], rank, before, after: before + rise };
  });
  steps.forEach((step, place) => {
    if (step.after > steps[peak].after) peak = place;
    if (step.before < steps[trough].before) trough = place;
  });
  const rises = steps[peak].after > -steps[trough].before;
  const edge = rises ? steps.slice(0, peak + 1) : steps.slice(trough).reverse();
  return { steps, edge: edge.map((step) => step.gene) };
}
