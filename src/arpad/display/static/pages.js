// Draws the charts, and keeps a served page up to date. Every number comes from the server.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const PAPER = 680; // The pixels between the margins of A4, which is narrower than Letter.
let plotly, asking, waiting, pending;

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
    layout.dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom"; // A finger must still scroll the page.
    if (element.isConnected) Plotly.react(element, data, layout, { displayModeBar: false, responsive: true });
  }
}

// A table that is too wide first wraps its names, then drops optional columns, and last gives each row more lines.
function fit(table) {
  const box = table.parentNode, heads = [...table.tHead.rows[0].cells];
  const column = (head) => [...table.rows].map((row) => row.cells[head.cellIndex]).filter(Boolean);
  all(".dropped", table).forEach((cell) => cell.classList.remove("dropped"));
  table.classList.remove("stacked", "labelled");
  table.classList.add("measured");
  const needs = new Map(heads.map((head) => [head, Math.min(head.offsetWidth + 1, head.matches(".text") ? 150 : 999)]));
  const need = () => [...needs.values()].reduce((sum, each) => sum + each, 0);
  table.classList.replace("measured", "fitted");
  table.style.setProperty("--printed", `${Math.min(11, (parseFloat(getComputedStyle(table).fontSize) * PAPER) / need())}px`);
  const named = heads.findIndex((head) => head.matches(".text"));
  if (named >= 0) column(heads[named]).forEach((cell) => cell.classList.add("pinned"));
  if (table.matches(".wide, .scores")) return;
  for (const head of all("th.optional:not([aria-sort])", table).reverse()) {
    if (need() <= box.clientWidth) break;
    needs.delete(head);
    column(head).forEach((cell) => cell.classList.add("dropped"));
  }
  if (table.offsetWidth > box.clientWidth || need() > box.clientWidth + 70) {
    const figures = heads.findIndex((head, at) => at > named && head.matches(".figure"));
    const below = [...needs].filter(([head]) => figures >= 0 && head.cellIndex >= figures);
    const room = (box.clientWidth - 1) / below.reduce((sum, [, width]) => sum + width - 5, 0);
    const scale = room < 0.85 ? 1 : Math.min(room, 1); // Figures shrink a little, if that saves a line.
    for (const [head, width] of needs) {
      const order = figures < 0 || head.cellIndex < figures ? 0 : 2;
      const flex = head.matches(".text") ? `20 0 ${Math.min(width, 134)}px` : `1 0 ${order ? (width - 5) * scale : width}px`;
      for (const cell of column(head)) cell.style.cssText = `flex: ${flex}; order: ${order}; --scale: ${order ? scale : 1}`;
    }
    table.classList.add("stacked");
    // Under two names, a bare figure would seem to belong to the name above it.
    if (heads.slice(0, Math.max(figures, 0)).filter((head) => head.matches(".text") && needs.has(head)).length > 1) {
      for (const [head] of below) column(head).forEach((cell) => (cell.dataset.label = head.textContent));
      table.classList.add("labelled");
    }
  }
  if (box.nextElementSibling?.matches(".more")) box.nextElementSibling.remove();
  if (needs.size < heads.length) {
    const more = Object.assign(document.createElement("button"), { className: "more", textContent: "Show all columns" });
    more.onclick = () => (table.classList.add("wide"), fit(table), box.focus({ preventScroll: true }), more.remove());
    box.after(more);
  }
}

const fitTables = () => all(".scroll > table:not([hidden] *)").forEach(fit);
const layOut = () => (keepClosed(), fitTables(), drawCharts());

// A served notice that was closed stays closed, until it has something else to say.
function keepClosed() {
  const notice = byId("state") && byId("slips");
  if (!notice) return;
  if (localStorage.getItem("closed") === notice.textContent) notice.open = false;
  notice.firstElementChild.onclick = () => localStorage.setItem("closed", notice.open ? notice.textContent : "");
}

// A field is switched off unless the chosen model is one of its `data-models`, or the field in `data-or` is filled in.
function switchOff() {
  for (const field of all("[data-models]")) {
    const { model, [field.dataset.or]: other } = field.form.elements;
    field.disabled = !field.dataset.models.split(" ").includes(model.value) && !(other?.value && !other.disabled);
  }
}

// What finds an element again in a newer copy of the page.
const identity = (element) => [element.tagName, element.id, element.name, element.ariaLabel ?? (element.matches("a, button") && element.textContent)].join();

// Swaps in the parts that can change. What was typed stays, as do the focus and whatever was unfolded.
function swapIn(page) {
  document.title = page.title;
  for (const part of all("[data-part]", page)) {
    const old = byId(part.id);
    if (!old) continue;
    const focused = old.contains(document.activeElement) && identity(document.activeElement);
    const twins = (root) => all("*", root).filter((each) => identity(each) === focused);
    const place = focused && twins(old).indexOf(document.activeElement);
    const folds = (root) => (root.matches("details") ? [root] : all("details", root));
    folds(old).forEach((fold, at) => folds(part)[at]?.toggleAttribute("open", fold.open));
    const tables = all(".scroll", old).map((box) => [box.scrollLeft, box.firstElementChild.matches(".wide")]);
    all(".js-plotly-plot", old).forEach((chart) => Plotly.purge(chart));
    old.replaceChildren(...part.childNodes);
    Object.assign(old.dataset, part.dataset);
    all(".scroll", old).forEach((box, at) => {
      if (tables[at]?.[1]) box.firstElementChild.classList.add("wide"), (box.scrollLeft = tables[at][0]);
    });
    if (focused) (twins(old)[place] ?? twins(old)[0] ?? Object.assign(old, { tabIndex: -1 })).focus({ preventScroll: true });
  }
  for (const fresh of all("form [name]:not([data-part] *)", page)) {
    const [field, twin] = document.getElementsByName(fresh.name);
    if (!field || twin) continue;
    for (const limit of ["min", "max", "placeholder"]) if (fresh.hasAttribute(limit)) field[limit] = fresh[limit];
    if (field.options && field.textContent !== fresh.textContent) {
      const { value } = field;
      field.replaceChildren(...fresh.options);
      field.value = value;
    }
  }
  layOut();
}

async function show(address) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const answer = byId("answer");
  answer.ariaBusy = "true";
  const text = await fetch(address, { signal }).then((reply) => reply.text()).catch(() => null);
  if (signal.aborted) return;
  // The answer to an earlier question must not stand under this one.
  answer.hidden = text === null && new URL(address, location).href !== location.href;
  byId("offline").hidden = text !== null;
  pending = text === null ? address : null;
  if (text !== null) {
    swapIn(new DOMParser().parseFromString(text, "text/html"));
    history.replaceState(null, "", address);
  }
  answer.ariaBusy = "false";
  asking = null;
}

async function follow() {
  const state = byId("state");
  if (!document.hidden && (state.dataset.version || pending)) {
    const status = await fetch("/api/status").then((reply) => reply.json()).catch(() => null);
    byId("offline").hidden = Boolean(status);
    const isStale = pending || status?.version !== state.dataset.version || document.querySelector("[data-working]");
    if (status && !asking && isStale) await show(pending ?? location.href);
  }
  setTimeout(follow, 1000);
}

// Completes the last of the names in a field. A browser lists only the options that hold the text, so a label does.
async function suggest(input) {
  const typed = input.value, [, before, search] = typed.match(/^(.*\+\s*)?(.*)$/s).map((part) => part ?? "");
  const reply = await fetch(`/api/ratings?${new URLSearchParams({ search, size: 12 })}`).catch(() => null);
  const names = reply?.ok ? (await reply.json()).rows.map((row) => before + row.name) : [];
  const label = (name) => (name.toLowerCase().includes(typed.toLowerCase()) ? name : typed);
  if (input.value === typed) input.list.replaceChildren(...names.map((name) => new Option(label(name), name)));
}

// The report's search, which is that of the server.
function filter(input) {
  const letters = JSON.parse(input.dataset.filter), text = input.value.trim();
  const plain = (name) => [...name.toLowerCase().normalize("NFKD").replace(/[\p{M}'’`]/gu, "")].map((each) => letters[each] ?? each);
  const words = (name) => plain(name).join("").match(/[\p{L}\p{N}_]+/gu) ?? [];
  const rows = all("tbody tr", input.closest("section")).map((row) => [row, words(row.cells[1].textContent)]);
  const asked = words(text), has = (own) => (word) => own.join("").includes(word);
  const exact = (own) => asked.every(has(own));
  const byInitial = (own) => asked.some(has(own)) && asked.every((word) => has(own)(word) || own.includes(word[0]));
  const fits = rows.some(([, own]) => exact(own)) ? exact : byInitial;
  for (const [row, own] of rows) row.hidden = !fits(own);
  byId("searched").textContent = text && `Names like “${text}”.`;
}

if (byId("answer")?.dataset.address) history.replaceState(null, "", byId("answer").dataset.address);

// After Back, a form shows the question that its page answers, and not what was typed in it afterwards.
for (const form of document.forms) form.autocomplete = "off";
addEventListener("pageshow", ({ persisted }) => persisted && byId("answer") && location.reload());

// A field that is marked to be remembered gets back what was last typed in it, unless the address gives a value.
for (const input of all("[data-remember] input[type=number]")) {
  const saved = localStorage.getItem(input.name);
  input.addEventListener("input", () => input.checkValidity() && localStorage.setItem(input.name, input.value));
  if (!saved || input.value) continue;
  const query = new URLSearchParams(location.search);
  query.set(input.name, (input.value = saved));
  if (input.checkValidity()) show(`?${query}`);
  else input.value = "";
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-filter]")) {
    filter(target);
  } else if (target.matches("[data-switch]")) {
    for (const part of all("[data-model]")) part.hidden = part.dataset.model !== target.value;
    layOut();
  } else if (target.list) {
    suggest(target);
  }
  if (target.form?.matches("[data-live]")) {
    clearTimeout(waiting);
    switchOff();
    byId("answer").ariaBusy = "true";
    if (target.form.checkValidity()) waiting = setTimeout(() => show(`?${new URLSearchParams(new FormData(target.form))}`), 150);
    else if (target.value) waiting = setTimeout(() => target.reportValidity(), 600);
  }
});

const resizeCharts = (width) => all(".js-plotly-plot:not([hidden] *)").forEach((chart) => Plotly.relayout(chart, { width, autosize: !width }));
addEventListener("beforeprint", () => resizeCharts(PAPER));
addEventListener("afterprint", () => resizeCharts(null));
let fittedTo = innerWidth;
addEventListener("resize", () => fittedTo !== (fittedTo = innerWidth) && matchMedia("screen").matches && fitTables());
switchOff();
layOut();
if (byId("state")) follow();
