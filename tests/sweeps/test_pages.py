"""Changes every control on every page, one at a time, in a real browser, and compares the page with the library.

The controls are found in the page. More effort tries more of each list's choices and links, and adds real results.
"""

import datetime as dt
import itertools
import random
import re
from urllib.parse import parse_qs, urlsplit

import polars as pl
import pytest
from browsing import chromium, serving
from sweeps.page_answers import Answers

import arpad

pytestmark = pytest.mark.sweep

NAMES = ["Ann Lee", "Bo", "Cy & <Co>", "Di", "Ed", "Flo", "Gus", "Hal O'Day"]
FIRST_DAY = dt.date(2023, 1, 1)
MADE_UP = ["league", "grouped", "ladder", "doubles", "races", "mixed", "club"]
REAL = {
    "tennis": ("raw/tennis-sackmann/atp_matches_2024.csv", "surface"),
    "nfl": ("raw/nflverse/games.csv", None),
    "football": ("raw/football-data/premier-league/season-2324.csv", None),
    "votes": ("raw/votes/arena-2023.csv", None),
    "chess": ("raw/pgn/linares_2002.pgn", None),
    "f1": ("bench/f1.csv", None),
}
CALCULATORS, WRITING = ("/calculator", "/kelly"), ("/enter", "/players")
GOES_WITH = {"goal": "matters"}
"""A control that shows its effect only when another is filled in."""
BLEMISH = re.compile(r"\\r|(?<![\w.])-0\.0+(?![\d])|\b(nan|NaN|None|inf|object)\b|(?<!\S)--[a-z]")
NO_CHARTS = "window.Plotly = { react() {}, purge() {} }"
IS_SETTLED = "() => !document.querySelector('[data-working], #answer[aria-busy=true]')"
CONTROLS = "main form :is(input:not([type=hidden]), select, textarea, button[type=button])"
READ = """() => {
    const all = (selector, root = document) => [...root.querySelectorAll(selector)];
    const texts = (elements) => elements.map((each) => each.textContent.trim());
    const tables = { facts: {} };
    for (const head of all("#answer thead th")) {
        const box = head.closest("[role=region]"), cells = all(`tbody tr > :nth-child(${head.cellIndex + 1})`, box);
        (tables[box.ariaLabel] ??= {})[head.textContent] = texts(cells);
    }
    for (const fact of all(".facts > div")) tables.facts[fact.firstChild.textContent] = texts([fact.lastChild]);
    if (all(".pairing").length) tables.Sides = { Names: texts(all(".pairing span")) };
    return {
        tables,
        text: document.body.textContent,
        errors: texts(all("main .error:not([hidden]), body > pre")),
        forms: all("main form").map((form) => new URLSearchParams(new FormData(form)).toString()),
        links: all("a[href]").map((link) => link.href),
    };
}"""


def pytest_generate_tests(metafunc):
    metafunc.parametrize("kind", MADE_UP + list(REAL) * (metafunc.config.getoption("effort") > 1))


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def duels(rng, size=1, count=120):
    for number in range(count):
        players = rng.sample(NAMES, 2 * size)
        sides = {"home": " + ".join(players[:size]), "away": " + ".join(players[size:])}
        score = {"home_score": rng.randrange(5), "away_score": rng.randrange(4)}
        yield {"date": FIRST_DAY + dt.timedelta(4 * number), **sides, **score}


def races(rng, count):
    for number in range(count):
        for place, name in enumerate(rng.sample(NAMES, 5), 1):
            yield {
                "date": FIRST_DAY + dt.timedelta(9 * number),
                "event": f"Heat {number}",
                "name": name,
                "place": place,
            }


def results(kind, rng, folder, request):
    """Return the library's answers about one kind of results, and the arguments that serve them."""

    def saved(name, rows):
        pl.DataFrame(rows, infer_schema_length=None).write_csv(folder / name)
        return folder / name

    if kind in REAL:
        path, by = REAL[kind]
        answers = Answers([request.getfixturevalue("data") / path], by=by)
    elif kind == "league":
        games = pl.read_csv(arpad.SAMPLE).filter(pl.col("season") >= 2025)
        bets = games.drop_nulls("odds_home").tail(40).select("date", "home", "away", odds="odds_home", stake=5)
        bets = bets.with_columns(outcome=pl.lit("home"))
        answers = Answers([saved("league.csv", games)], bets=saved("bets.csv", bets))
    elif kind == "grouped":
        scores = {3: ["6-4 6-3", "6-7 6-2 6-1", "2-1 RET"], 5: ["6-4 6-3 7-5"]}
        rows = [
            {"date": row["date"], "winner": row["home"], "loser": row["away"], "best_of": sets}
            | {"score": rng.choice(scores[sets]), "surface": rng.choice(["Clay", "Hard", "Grass"])}
            for row, sets in zip(duels(rng), itertools.cycle([3, 3, 5]))
        ]
        answers = Answers([saved("tennis.csv", rows)], by="surface")
    elif kind == "ladder":
        pairs = [rng.sample([*NAMES, *(f"Player {number}" for number in range(24))], 2) for _ in range(150)]
        answers = Answers([saved("ladder.csv", [{"winner": one, "loser": other} for one, other in pairs])])
    else:
        sheets = {
            "doubles": [duels(rng, 2)],
            "races": [races(rng, 40)],
            "mixed": [duels(rng), duels(rng, 2, 9), races(rng, 2)],
            "club": [duels(rng, count=30)],
        }[kind]
        answers = Answers([saved(f"results-{number}.csv", list(rows)) for number, rows in enumerate(sheets)])
    options = {"--by": answers.by, "--ledger": answers.bets}
    arguments = [part for option in options.items() if option[1] for part in option]
    return answers, [*answers.files, *arguments, *["--edit"] * (kind == "club")]


def typed_values(answers, rng):
    """Return a sound value for each field that is typed in. A field that is new here fails until it has one."""
    ratings = answers.ratings("classic")
    matches, last = ratings.matches, ratings.matches.last_date or FIRST_DAY
    names = rng.sample(ratings.table(8)["name"].to_list(), 6)
    coming = ratings.forecast()
    coming = coming.row(0, named=True) if coming.height and "home" in coming else {"home": names[0], "away": names[1]}
    outsider = ratings.table(5)["name"][-1]
    return {
        "search": re.search(r"\w+", names[0])[0],
        "min_matches": int(ratings.table()["matches"].quantile(0.5, "higher")),
        "since": matches.played["date"][len(matches) // 2] if matches.has("date") else None,
        "home": outsider,
        "away": outsider,
        "date": last + dt.timedelta(rng.randrange(400, 900)),
        "best_of": 5,
        **dict.fromkeys(("entrants", "players"), "\n".join(names)),
        "bracket": "\n".join(names[:4]),
        "assume": "{home} beats {away}".format(**coming),
        "matters": coming["home"],
        "win": 5,
        "draw": 0.5,
        "top": 3,
        "bottom": 2,
        "runs": rng.randrange(200, 900),
        "bankroll": rng.randrange(300, 5000),
        **{name: rng.randrange(1200, 2000) for name in "ab"},
        "k": 33,
        "margin": 2,
        "home_advantage": 70,
        "competition": "FIFA World Cup",
        "odds": "2.15",
        "probability": "",
        "fraction": 0.25,
        "commission": 0.05,
    }


def question(query):
    """Return the fields of an address or a form that are filled in. Only the Kelly page repeats a name."""
    fields = parse_qs(query, keep_blank_values=True).items()
    return {name: each if len(each) > 1 else each[0] for name, each in fields if each != [""]}


def agrees(cell, value):
    """Whether a cell shows this value, to as many places as it has."""
    if cell == "unrated":
        return value is None
    if value is None or isinstance(value, str):
        return cell == (value or "")
    figure = "0%" if cell == "-" else cell.strip("<>?!").replace(",", "")
    unit = 10 ** -len(figure.rstrip("%").partition(".")[2])
    # Chances are rounded so that they add up, which can take a whole unit.
    scale, slack = (100, 1.5 * min(unit, 0.1)) if figure.endswith("%") else (1, unit / 2)
    return abs(float(figure.rstrip("%")) - scale * value) <= slack + 1e-9


def kind_of(link, here):
    """Links are of one kind if they lead to the same page and change the same part of the question."""
    there, here = urlsplit(link), urlsplit(here)
    changed = {name for name, value in question(there.query).items() if question(here.query).get(name) != value}
    return there.path, tuple(sorted(changed - {"ascending"}))


class Sweep:
    def __init__(self, page, client, answers, rng, effort):
        self.page, self.client, self.answers, self.rng, self.effort = page, client, answers, rng, effort
        self.values, self.faults, self.fetched, self.compared = typed_values(answers, rng), [], set(), 0
        page.on("pageerror", lambda error: self.fault(str(error)))

    def fault(self, what, address=None):
        self.faults.append(f"{(address or self.page.url).removeprefix(str(self.client.base_url))}: {what}")

    def some(self, choices, count):
        return self.rng.sample(choices, min(count, len(choices)))

    def read(self):
        self.page.wait_for_function(IS_SETTLED)
        return self.page.evaluate(READ)

    def open(self, address):
        self.page.goto(address)
        self.page.evaluate("document.querySelectorAll('form details').forEach(fold => fold.open = true)")

    def compare(self, query=None):
        """Compare the page with the library's answer to a question, which is by default that in its address."""
        shown, here = self.read(), urlsplit(self.page.url)
        if shown["errors"]:
            self.fault(shown["errors"])
            return shown
        if blemish := BLEMISH.search(shown["text"]):
            self.fault(f"it shows {blemish[0]!r}")
        for label, columns in self.answers.to(here.path, question(here.query if query is None else query)).items():
            if (table := shown["tables"].get(label)) is None or columns is None:
                if table is not columns:
                    self.fault(f"the table {label} is {'missing' if columns else 'unexpected'}")
                continue
            for heading, values in columns.items():
                cells, self.compared = table.get(heading, [""] * len(values)), self.compared + 1
                if len(cells) != len(values) or not all(map(agrees, cells, values)):
                    self.fault(f"{label}, {heading} is {cells[:8]}, and the library has {list(values)[:8]}")
        return shown

    def fetch(self, link):
        """Check that a link leads to no error, and that a saved list is the one on the page."""
        if (link := link.partition("#")[0]) in self.fetched:
            return
        self.fetched.add(link)
        reply, there = self.client.get(link, headers={"connection": "close"}), urlsplit(link)
        if reply.status_code != 200:
            self.fault([reply.status_code, *re.findall(r'role="alert">([^<\n]+)', reply.text)], link)
        elif there.path == "/leaderboard.md":
            listed = self.answers.leaderboard(**question(there.query))["Leaderboard"]["Rating"]
            cells = [line.split(" | ")[2] for line in reply.text.splitlines() if line.startswith("|")][2:]
            if not all(map(agrees, cells, listed)):
                self.fault("the saved list is not the library's", link)

    def links(self, shown):
        kinds = {}
        for link in dict.fromkeys(shown["links"]):
            kinds.setdefault(kind_of(link, self.page.url), []).append(link)
        return kinds

    def visit(self, address):
        self.open(address)
        shown, address = self.compare(), self.page.url
        path = urlsplit(address).path
        self.page.set_viewport_size({"width": 390, "height": 700})
        self.page.wait_for_function("() => fittedTo === 390")
        if self.page.evaluate("document.documentElement.scrollWidth") > 390:
            self.fault("it is wider than a phone")
        self.page.set_viewport_size({"width": 1280, "height": 800})
        for (target, changed), links in self.links(shown).items():
            for link in self.some(links, 3 * self.effort):
                self.fetch(link)
            for link in self.some(links, self.effort) if target == path and changed else ():
                self.open(link)
                self.compare()
        self.open(address)
        for index in range(self.page.locator(CONTROLS).count()) if path not in WRITING else ():
            self.try_control(address, index)
        return shown

    def try_control(self, address, index):
        control = self.page.locator(CONTROLS).nth(index)
        name, kind, choices, is_idle = control.evaluate(
            """it => [it.name, it.type, [...it.options ?? []].filter(each => !each.selected).map(each => each.value),
                it.disabled || it.type == "radio" && it.checked || it.previousElementSibling?.type == "button"]"""
        )
        if is_idle:  # In a row of buttons, the first stands for the others.
            return
        for choice in self.some(choices, self.effort) if kind == "select-one" else [None]:
            form = control.locator("xpath=ancestor::form")
            for field in form.locator("[required]:invalid" + f", [name={GOES_WITH.get(name, 'none')}]").all():
                field.fill(self.values[field.get_attribute("name")])
            if kind == "select-one":
                control.select_option(value=choice)
            elif kind in ("checkbox", "radio", "button"):
                control.evaluate("it => it.click()")
            elif name in self.values:
                control.fill(str(self.values[name]))
            else:
                self.fault(f"the sweep has no value to type in {name}")
            self.submit(form)
            self.open(address)

    def submit(self, form):
        query, is_live = form.evaluate("it => [`${new URLSearchParams(new FormData(it))}`, it.matches('[data-live]')]")
        for is_again in (False, True):
            if is_again or not is_live:
                with self.page.expect_navigation():
                    form.evaluate("it => it.requestSubmit()")
            if not is_again:
                first = self.compare(query)
        again = self.read()
        if (again["text"], again["forms"]) != (first["text"], first["forms"]) or query not in again["forms"]:
            self.fault(f"submitting again turns {query} into {again['forms']}, or changes the answer")
        onward = [link for link in again["links"] if urlsplit(link).query]
        for link in self.some(onward, self.effort**2):
            self.fetch(link)


def test_every_control_does_what_it_says(kind, browser, effort, seed, tmp_path, request):
    rng = random.Random(f"{seed} {kind}")
    answers, arguments = results(kind, rng, tmp_path, request)
    with serving(*arguments) as client, browser.new_context() as context:
        context.add_init_script(NO_CHARTS + "; localStorage.clear()")
        context.set_default_timeout(180_000)  # The first forecast may have to be compiled.
        sweep = Sweep(context.new_page(), client, answers, rng, effort)
        links = sweep.visit(f"{client.base_url}/")["links"]
        sweep.open(f"{client.base_url}/")
        menu = sweep.page.locator("header a").evaluate_all("links => links.map(link => link.pathname)")
        # The calculators are the same whatever the results.
        for path in (each for each in menu if each != "/" and (each not in CALCULATORS or kind == MADE_UP[0])):
            sweep.visit(f"{client.base_url}{path}")
        sweep.visit(rng.choice([link for link in links if "/competitor" in link]))
        assert sweep.faults == [], "\n".join(sweep.faults)
    assert sweep.compared > len(menu)
