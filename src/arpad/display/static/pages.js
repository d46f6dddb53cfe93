// Draws the charts, and keeps a served page up to date. Every number comes from the server.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const dark = matchMedia("(prefers-color-scheme: dark)");
let plotly, asking, waiting;

function loadPlotly() {
  return (plotly ??= window.Plotly ?? new Promise((onload) => {
    const src = document.querySelector("[data-plotly]").dataset.plotly;
    document.head.append(Object.assign(document.createElement("script"), { src, onload }));
  }));
}

async function drawCharts() {
  for (const element of all("[data-figure]:not([hidden] *)")) {
    await loadPlotly();
    const { data, layout } = JSON.parse(element.dataset.figure);
    layout.font = { color: getComputedStyle(element).getPropertyValue("--quiet") };
    layout.dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom"; // A finger must still scroll the page.
    if (element.isConnected) Plotly.react(element, data, layout, { displayModeBar: false, responsive: true });
  }
}

// Fetches a page, and swaps in the parts that can change. Forms stay, and so does the focus.
async function show(address) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  document.getElementById("answer").ariaBusy = "true";
  try {
    const page = new DOMParser().parseFromString(await (await fetch(address, { signal })).text(), "text/html");
    for (const part of all("[data-part]", page)) {
      const old = document.getElementById(part.id);
      all(".js-plotly-plot", old).forEach((chart) => Plotly.purge(chart));
      old.replaceChildren(...part.childNodes);
      Object.assign(old.dataset, part.dataset);
    }
    history.replaceState(null, "", address);
    drawCharts();
  } catch {
    if (signal.aborted) return;
  }
  document.getElementById("answer").ariaBusy = "false";
  asking = null;
}

async function follow() {
  const state = document.getElementById("state");
  const status = document.hidden || (await fetch("/api/status").then((reply) => reply.json(), () => null));
  document.getElementById("offline").hidden = Boolean(status);
  const isStale = status?.version && status.version !== state.dataset.version;
  if (status && !asking && (isStale || document.querySelector("[data-working]"))) await show(location.href);
  setTimeout(follow, 1000);
}

async function suggest(input) {
  const reply = await fetch(`/api/ratings?${new URLSearchParams({ search: input.value, size: 12 })}`);
  if (reply.ok) input.list.replaceChildren(...(await reply.json()).rows.map((row) => new Option(row.name)));
}

const unaccented = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// A field that is marked to be remembered gets back what was last typed in it, unless the address gives a value.
for (const input of all("[data-remember] input[type=number]")) {
  const saved = localStorage.getItem(input.name);
  input.addEventListener("input", () => input.checkValidity() && localStorage.setItem(input.name, input.value));
  if (saved && !input.value) {
    const query = new URLSearchParams(location.search);
    query.set(input.name, (input.value = saved));
    show(`?${query}`);
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-filter]")) {
    for (const row of all("tbody tr", target.closest("section"))) {
      row.hidden = !unaccented(row.cells[1].textContent).includes(unaccented(target.value.trim()));
    }
  } else if (target.matches("[data-switch]")) {
    for (const part of all("[data-model]")) part.hidden = part.dataset.model !== target.value;
    drawCharts();
  } else if (target.list) {
    suggest(target);
  } else if (target.form?.matches("[data-live]") && target.form.checkValidity()) {
    clearTimeout(waiting);
    waiting = setTimeout(() => show(`?${new URLSearchParams(new FormData(target.form))}`), 150);
  }
});
dark.addEventListener("change", drawCharts);
drawCharts();
if (document.querySelector("[data-version]")) follow();
