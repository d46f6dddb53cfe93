// The forms of a club's pages. The server checks and writes everything; text from it is only ever shown as text.
const one = (selector, root = document) => root.querySelector(selector);
const every = (selector, root = document) => [...root.querySelectorAll(selector)];
const SPELT_OUT = JSON.parse(one("[data-letters]").dataset.letters);
const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/[\p{M}'\u2019]/gu, "").replace(/./gu, (each) => SPELT_OUT[each] ?? each).trim();
const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
const MOST_CHIPS = 14;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// A request that got no answer keeps its id, so that sending it again cannot do it twice.
const unanswered = new Map();
let isSending = false;

async function post(path, body, button) {
  if (isSending) return null;
  const request = JSON.stringify([path, { ...body, sure: undefined }]);
  if (!unanswered.has(request)) unanswered.set(request, newId());
  isSending = button.disabled = true;
  try {
    const reply = await fetch(`/api/${path}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ ...body, id: unanswered.get(request) }),
      signal: AbortSignal.timeout(30_000),
    });
    const answer = await reply.json();
    unanswered.delete(request);
    if (reply.ok) tell(answer, path);
    show(location.href);
    return answer;
  } catch {
    return { detail: "The server did not answer. Try again: it will not count twice." };
  } finally {
    isSending = button.disabled = false;
  }
}

function tell({ said, edit, changes }, path) {
  const cell = (text, className = "") => make("td", { className }, text);
  const rows = changes.map(({ name, change, new_rating }) => make("tr", {},
    cell(name),
    cell(change === null ? "" : `${change < 0 ? "\u2212" : "+"}${Math.abs(change).toFixed(1)}`, `number ${change < 0 ? "loss" : "gain"}`),
    cell(new_rating?.toFixed(0) ?? "unrated", "number")));
  const undo = make("button", { className: "plain", hidden: !edit || path === "undo" }, "Undo");
  Object.assign(undo.dataset, { post: "undo", body: JSON.stringify({ edit }) });
  announce(make("section", {}, make("header", {}, said, undo), make("table", { hidden: !rows.length }, ...rows)));
}

function announce(element) {
  one("#outcome").replaceChildren(element);
  one("#outcome").scrollIntoView({ block: "nearest" });
}

// What the server doubts is shown by the button, and a second press confirms it, unless the form has changed.
function sending(form, request) {
  const alert = one("[role=alert]", form), button = one(".actions button", form), label = button.textContent;
  let doubted;
  const say = (answer) => {
    Object.assign(alert, { textContent: answer?.detail ?? "", hidden: !answer?.detail });
    alert.classList.toggle("asking", Boolean(answer?.confirm));
    button.textContent = answer?.confirm ? `Yes, ${label.toLowerCase()}` : label;
    doubted = answer?.confirm ? performance.now() : null;
  };
  for (const event of ["input", "reset"]) form.addEventListener(event, () => say());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (doubted && performance.now() - doubted < 400) return; // The second half of a double tap confirms nothing.
    const [path, body] = request();
    const answer = await post(path, { ...body, sure: Boolean(doubted) }, button);
    if (answer) answer.detail ? say(answer) : form.reset();
  });
}

function entering(form) {
  const { scoring, mark, home } = form.dataset, sides = one("#sides"), chips = one("#recent");
  const kind = () => form.elements.kind.value;
  const slots = () => every(".side > div > input");
  const cells = () => every("[data-for]:not([hidden]) input");
  const named = (side) => every(":scope div input", side).map((input) => input.value).filter((name) => name.trim());
  let correcting, typing;

  function addSide(names = [], number = "") {
    const count = sides.querySelectorAll(".side").length, isRace = kind() === "race";
    const side = isRace ? `Entrant ${count + 1}` : home ? ["Home", "Away"][count] : kind() === "singles" ? `Player ${count + 1}` : `Side ${count + 1}`;
    const seats = Array.from({ length: Math.max(names.length, kind() === "doubles" ? 2 : 1) }, (_, seat) => {
      const label = seat ? `${side}, partner${seat > 1 ? ` ${seat}` : ""}` : side;
      return make("input", { value: names[seat] ?? "", placeholder: seat ? "Partner" : side, ariaLabel: label, required: !seat && count < 2, maxLength: 200, autocapitalize: "words", spellcheck: false });
    });
    const what = isRace ? mark || "Place" : "Score", isAsked = isRace || scoring === "points";
    const figure = make("input", { value: isRace && !mark ? number || count + 1 : number, placeholder: what, ariaLabel: `${side}, ${what.toLowerCase()}`, hidden: !isAsked, required: isAsked && count < 2 && !correcting, inputMode: isRace ? "text" : "decimal" });
    sides.insertBefore(make("div", { className: "side" }, make("div", {}, ...seats), figure), one(":scope > button", sides));
  }

  function layOut(teams = [], numbers = []) {
    const isRace = kind() === "race", larger = make("button", { type: "button", className: "plain", hidden: kind() !== "doubles" }, "Larger sides");
    larger.onclick = () => layOut(every(".side").map((side) => [...every(":scope div input", side).map((input) => input.value), ""]), figures());
    sides.replaceChildren(larger);
    for (let place = 0; place < (isRace ? Math.max(teams.length + 1, 3) : 2); place++) addSide(teams[place], numbers[place]);
    for (const [id, way] of [["#sets", "sets"], ["#winner", "winner"]]) {
      one(id).hidden = isRace || scoring !== way;
      for (const input of every("input", one(id))) input.required = !one(id).hidden;
    }
    for (const label of every("[data-for]")) label.hidden = label.dataset.for !== (isRace ? "race" : "match");
    typing = null;
    offer();
  }

  const figures = () => every(".side > input").map((input) => input.value.trim());

  // Those who played last, or those whose names fit what is being typed. One who is chosen stays, so that no other moves.
  function offer() {
    const taken = slots().map((slot) => slot.value), words = plain(typing?.value ?? "").split(/\s+/);
    const fitting = JSON.parse(chips.dataset.names).filter((name) => words.every((word) => plain(name).includes(word)));
    const shown = fitting.slice(0, MOST_CHIPS).sort((a, b) => a.localeCompare(b));
    chips.replaceChildren(...shown.map((name) => make("button", { type: "button", ariaPressed: taken.includes(name) }, name)));
  }

  chips.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    const chosen = slots().find((each) => each !== typing && each.value === target.textContent);
    const slot = chosen ?? (typing?.value ? typing : slots().find((each) => !each.value));
    if (slot) slot.value = chosen ? "" : target.textContent;
    typing = null;
    form.dispatchEvent(new Event("input"));
    if (kind() !== "race" && slots().every((each) => each.value)) one(".side > input:not([hidden]), #sets:not([hidden]) input")?.focus();
  });
  new MutationObserver(offer).observe(chips, { attributeFilter: ["data-names"] });
  form.addEventListener("focusin", ({ target }) => {
    if (!typing || target === typing || !slots().includes(target)) return;
    typing = null;
    offer();
  });
  form.addEventListener("input", ({ target }) => {
    if (target.name === "kind") return layOut(every(".side").map((side) => named(side).slice(0, kind() === "doubles" ? 30 : 1)).filter((names) => names.length));
    if (slots().includes(target)) typing = target;
    if (kind() === "race" && slots().at(-1).value) addSide();
    offer();
  });

  function start(row) {
    const teams = row?.sides ?? [], pair = row?.score?.match(/^(-?[\d.]+)-(-?[\d.]+)$/)?.slice(1);
    correcting = row?.version ? row : null;
    one("#correcting").hidden = one("[type=reset]", form).hidden = !correcting;
    if (row) form.elements.kind.value = row.places?.length ? "race" : teams.flat().length > 2 ? "doubles" : "singles";
    layOut(teams, row?.places?.length ? row.places : pair);
    form.elements.score.value = row?.score ?? "";
    for (const radio of form.elements.winner) radio.checked = radio.value === row?.score;
    if (correcting) form.elements.date.value = row.date ?? "";
    for (const input of cells()) input.value = row?.cells?.[input.dataset.header] ?? "";
    dated();
  }

  // A date that was chosen stays for the next result, and stays in sight.
  const dated = () => (one("#more summary").textContent = `${form.elements.date.value || "Today"} \u00b7 date and more`);
  form.elements.date.addEventListener("change", dated);
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    if (correcting) form.elements.date.value = "";
    start();
  });
  document.addEventListener("click", ({ target }) => {
    if (!target.dataset.correct) return;
    form.reset();
    start(JSON.parse(target.dataset.correct));
    form.scrollIntoView();
    one(".side > input").focus({ preventScroll: true });
  });

  sending(form, () => {
    const teams = every(".side").map(named), numbers = figures();
    const body = { sides: teams, doubles: kind() === "doubles", date: form.elements.date.value || null, cells: Object.fromEntries(cells().map((input) => [input.dataset.header, input.value])) };
    if (kind() === "race") Object.assign(body, { sides: teams.filter((names) => names.length), places: numbers.filter((_, place) => teams[place].length) });
    else if (scoring !== "points") body.score = form.elements[scoring === "sets" ? "score" : "winner"].value;
    else body.score = numbers.some(Boolean) ? numbers.join("-").replaceAll(",", ".") : correcting.score;
    return correcting ? ["correct", { ...body, file: correcting.file, line: correcting.line, version: correcting.version }] : ["add", body];
  });

  const asked = new URLSearchParams(location.search);
  start(asked.has("home") ? { sides: ["home", "away"].map((side) => (asked.get(side) ?? "").split(" + ")) } : undefined);
}

function renaming(form) {
  let name;
  document.addEventListener("click", ({ target }) => {
    if (!target.dataset.rename) return;
    form.reset();
    name = one("h2 span", form).textContent = form.elements.to.value = JSON.parse(target.dataset.rename);
    form.hidden = false;
    form.elements.to.focus();
  });
  form.addEventListener("reset", () => (form.hidden = true));
  sending(form, () => ["rename", { name, to: form.elements.to.value }]);
}

function picking(form) {
  const list = form.elements.players, listed = () => list.value.split("\n").map((name) => name.trim()).filter(Boolean);
  const mark = () => every("[data-pick]").forEach((chip) => (chip.ariaPressed = listed().map(plain).includes(plain(chip.dataset.pick))));
  form.addEventListener("click", ({ target: { dataset: { pick }, ariaPressed } }) => {
    if (!pick) return;
    list.value = (ariaPressed === "true" ? listed().filter((name) => plain(name) !== plain(pick)) : [...listed(), pick]).join("\n");
    mark();
  });
  list.addEventListener("input", mark);
  addEventListener("pageshow", mark);
  mark();
}

async function awaiting({ dataset }) {
  const status = await fetch("/api/status").then((reply) => reply.json(), () => null);
  if (status && status.version !== dataset.awaits) location.reload();
  else setTimeout(awaiting, 1000, { dataset });
}

// The row under a finger moves once one is deleted, so a tap that follows at once is not meant for it.
let lastTap = -Infinity;
document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.post || performance.now() - lastTap < 500) return;
  lastTap = performance.now();
  const answer = await post(target.dataset.post, JSON.parse(target.dataset.body), target);
  if (answer?.detail) announce(make("p", { className: "error" }, answer.detail));
});
for (const [selector, setUp] of Object.entries({ "#entry": entering, "#rename": renaming, "#picking": picking, "[data-awaits]": awaiting })) {
  if (one(selector)) setUp(one(selector));
}
