// Files that the reader takes away.
function save(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  make("a", { href, download: name.replace(/[^\p{L}\p{N}._+-]+/gu, "_") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function csvField(value) {
  if (typeof value === "number") return value;
  // A spreadsheet would run such text as a formula.
  const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveCsv(name, columns, rows) {
  const lines = [columns.flatMap((column) => column.headings)];
  for (const row of rows) lines.push(columns.flatMap((column) => column.exported(row)));
  // Without the byte order mark, Excel does not read UTF-8.
  save(`${name}.csv`, `\ufeff${lines.map((fields) => `${fields.map(csvField).join(",")}\r\n`).join("")}`, "text/csv");
}

async function savePng(name, svg) {
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  // Three times the screen's size is near 300 dpi.
  const canvas = make("canvas", { width: 3 * image.naturalWidth, height: 3 * image.naturalHeight });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => save(`${name}.png`, png, "image/png"));
}

const button = (text, onclick) => make("button", { type: "button", className: "action", onclick }, text);

/** `svg` gives the figure's text when it is asked for. */
const figureButtons = (name, svg) => [
  button("SVG", () => save(`${name}.svg`, svg(), "image/svg+xml")),
  button("PNG", () => savePng(name, svg())),
];
