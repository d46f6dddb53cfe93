"""Commands that rate a file of results."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import arpad
from arpad import disk
from arpad.cli.inputs import (
    By,
    Hide,
    Initial,
    Line,
    Market,
    Modelling,
    ModelName,
    Results,
    Settings,
    assignments,
    chosen_model,
)
from arpad.cli.output import TABLE_ROWS, Output, write_file
from arpad.cli.terminal import say, show
from arpad.errors import ArpadError
from arpad.ratings import views
from arpad.tables import Column, View, harmless

Top = Annotated[int | None, Option(min=1, metavar="N", help="Show only the best N.")]
MinMatches = Annotated[int, Option(min=0, metavar="N", help="Hide those with fewer matches.")]
ActiveSince = Annotated[str | None, Option(metavar="DATE", help="Hide those who have not played since.")]
Since = Annotated[str | None, Option(metavar="DATE", help="Add how far each has moved since that morning.")]


def rate(
    results: Results,
    output: Output,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="NAME|FILE", help="By default classic, or the state's.")
    ] = None,
    settings: Settings = None,
    initial: Initial = None,
    state: Annotated[
        Path | None, Option(metavar="FILE", help="Load it if it exists, add what is new, and save it.")
    ] = None,
    anchor: Annotated[
        list[str] | None, Option(metavar="NAME=RATING", help="Fix a rating, under bradley-terry.")
    ] = None,
    top: Top = None,
    min_matches: MinMatches = 0,
    active_since: ActiveSince = None,
    since: Since = None,
    hide: Hide = None,
    by: By = None,
) -> None:
    """The leaderboard."""
    from arpad.reading.batches import Batches
    from arpad.reading.options import Options
    from arpad.reading.project import project_of

    chosen = chosen_model(model or "classic", settings) if model or settings else None
    anchors = {name: _rating(name, text) for name, text in assignments(anchor, "--anchor", "NAME=RATING").items()}
    (files, options), filters = results.in_full(), (top, min_matches, active_since, since)
    title = project_of(results.files).options.get("title")
    if by is not None:
        groups = arpad.rate(
            results.read_files(results.files, by=by),
            chosen,
            initial=initial,
            state=state,
            anchor=anchors,
            hide=hide,
            by=by,
        )
        lines = {label: ratings.model_line() for label, ratings in groups.items()}
        say(*(alike if len(alike := set(lines.values())) == 1 else [f"{by} {it}. {lines[it]}" for it in lines]))
        for label, ratings in groups.items() if output.is_table else ():
            show(harmless(f"\n{by}: {label}"), bold=True)
            _show_leaders(ratings, output, *filters)
        if output.is_document:
            output.publish(groups.view(*filters), title)
        elif not output.is_table:
            output.rows(groups.table(*filters), [])
        return
    if state or anchors or Batches.of(files, Options(**options)):  # The library decides how to read these.
        ratings = arpad.rate(files, chosen, initial=initial, state=state, anchor=anchors, since=since, **options)
        if ratings.matches is not None:
            results.tell(ratings.matches)
        results.tell_losses(results.files)
        say(ratings.model_line())
    else:
        ratings = rated(results, model or "classic", settings, initial)
    if output.is_document:
        output.publish(ratings.hiding(hide).view(*filters), title)
    else:
        _show_leaders(ratings.hiding(hide), output, *filters)


def _show_leaders(ratings: "arpad.Ratings", output: Output, top: int | None, *filters: Any) -> None:
    table = ratings.table(top, *filters)
    output.rows(table, views.leaderboard(table), limit=top or TABLE_ROWS)
    if output.is_table:
        say(views.leaderboard_key(table[: top or TABLE_ROWS], ratings.model.thin_below))


def _rating(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ArpadError(f"--anchor {name}={text}: write it as NAME=RATING.") from None


def history(
    results: Results,
    output: Output,
    name: Annotated[str | None, Option(help="Explain each change of this competitor's rating.")] = None,
    total: Annotated[float | None, Option(metavar="LINE", help="Add the chance of a total score over this.")] = None,
    smooth: Annotated[
        bool, Option("--smooth", help="How strong each was then, in the light of later games too.")
    ] = False,
    model: ModelName = "classic",
    settings: Settings = None,
    initial: Initial = None,
) -> None:
    """Every match, with its forecast and rating changes."""
    from arpad.ratings.explanation import explanation, up_to_date

    ratings = rated(results, model, settings, initial)
    rows, matches = arpad.history(ratings, name=name, total=total, smooth=smooth), ratings.results()
    sides = views.sides_in(matches)
    if smooth:
        output.rows(rows, views.sided(views.SMOOTHED[: None if name is None else -2], sides), latest=True)
        say("+/- is one standard deviation." * (output.is_table and name is not None))
        return
    if name is not None and (output.is_table or output.is_document):
        rows = up_to_date(rows, ratings[name], matches.last_date)
        output.view(View("", rows, explanation(rows), ratings.explanation()), latest=True)
    else:
        output.rows(rows, views.sided(views.history(rows), sides), latest=True)
    if "in_sample" in rows.columns and rows["in_sample"].any():
        say(f"The model was tuned on {rows['in_sample'].sum():,} of these matches: they are marked in_sample.")


def predict(
    results: Results,
    using: Modelling,
    output: Output,
    match: Annotated[tuple[str, str] | None, Option(metavar="HOME AWAY", help="Forecast one match.")] = None,
    entrants: Annotated[list[str] | None, Option(metavar="NAME...", help="Forecast a race among these.")] = None,
    fixtures: Annotated[str | None, Option(metavar="FILE", help="Forecast the matches in this file.")] = None,
    all_pairs: Annotated[bool, Option("--all-pairs", help="Forecast every pairing in the latest season.")] = False,
    kaggle: Annotated[bool, Option("--kaggle", help="With --all-pairs: March Mania's ID,Pred form.")] = False,
    season: Annotated[str | None, Option(help="The season of the match.")] = None,
    neutral: Annotated[bool, Option("--neutral", help="Nobody is at home.")] = False,
    date: Annotated[str | None, Option("--date", metavar="DATE", help="The day of the match.")] = None,
    context: Annotated[str | None, Option(metavar="NAME", help="A surface, map or time control.")] = None,
    best_of: Annotated[int | None, Option(metavar="N", help="The length of the match, in sets or games.")] = None,
    spread: Annotated[float | None, Option(help="The home handicap to cover: -6.5 if home is favoured.")] = None,
    market: Market = None,
    line: Line = None,
) -> None:
    """The chances in coming matches: by default, the file's own fixtures."""
    details: dict[str, Any] = {"neutral": neutral, "date": date, "season": season, "context": context}
    details |= {"best_of": best_of, "spread": spread, "all_pairs": all_pairs, "kaggle": kaggle}
    ratings = rated(results, **vars(using))
    coming = results.read_fixtures(fixtures, ratings.matches)
    rows = arpad.predict(
        ratings, match=match, entrants=entrants or None, fixtures=coming, market=market, line=line, **details
    )
    columns = [Column("ID", "ID"), Column("Pred", "Pred", ".4f")] if kaggle else views.forecasts(rows)
    output.rows(rows, views.sided(columns, views.sides_in(ratings.matches)))


def check(
    results: Results,
    output: Output,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="NAME|FILE", help="Also list what a rulebook does not know.")
    ] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write a project file that reads it this way.")] = None,
    save_aliases: Annotated[Path | None, Option(metavar="FILE", help="Write the names matched in --prices.")] = None,
) -> None:
    """How a file is read, and each doubtful row."""
    disk.reserve(save_aliases)
    matches, (files, options) = results.read_files(results.files, quiet=True, skip_bad_rows=True), results.in_full()
    tell = show if output.is_table else say
    for line in _account(matches):
        tell(line)
    rows = arpad.check(matches, model)
    if rows.height or not output.is_table:
        tell("")
        columns = [Column("Line", "line", "d"), Column("Rated", lambda row: "yes" if row["used"] else "no")]
        columns += [Column("Kind", "kind"), Column("Detail", "detail")]
        output.rows(rows, [Column("File", "file")] * (len(matches.account.files) > 1) + columns)
    else:
        tell("No row looks doubtful.")
    if save_aliases is not None:
        import polars as pl

        names = pl.DataFrame([*matches.listing.aliases.items()], {"alias": pl.String, "name": pl.String}, orient="row")
        write_file(save_aliases, names, "csv")
    if "similar names" in rows["kind"]:
        say("If two names are one competitor, list them as alias,name in a file and pass it to --aliases.")
    if save is not None:
        from arpad.reading.saving import save_project

        save_project(save, files, {"model": model, **options}, matches)
        say(f"Wrote {save}. Give it to any command in place of the results.")
    if "bad" in rows["kind"] and not options.get("skip_bad_rows"):
        first = rows.filter(kind="bad").row(0, named=True)
        unit = next(file.counted_in for file in matches.account.files if file.name == first["file"])
        raise ArpadError(f"{first['file']}, {unit} {first['line']}, {first['detail']}. Other commands will stop there.")


def rated(results: Results, model: str, settings: list[str] | None, initial: str | None) -> "arpad.Ratings":
    chosen = chosen_model(model, settings)
    matches = results.read()
    if not len(matches) and initial is None:
        why = f"before {matches.cut_at}" if matches.cut_at else "with an outcome: a result, a winner or both scores"
        raise ArpadError(f"There is no match {why}. 'arpad check' shows how the columns were read.")
    ratings = arpad.rate(matches, chosen, initial=initial)
    say(ratings.model_line())
    return ratings


def _account(matches: "arpad.Matches") -> Iterator[str]:
    """How the files were read. Files that were read alike are described together."""
    alike: dict[str, list[str]] = {}
    for file in matches.account.files:
        columns = ", ".join(role if role == header else f"{role} = {header}" for role, header in file.headers.items())
        venue = "the home side is known" if file.has_home_side else "no side is at home"
        unused = f"\n  Not used: {', '.join(file.unused[:30])}" * bool(file.unused)
        alike.setdefault(f"  Layout: {file.layout}; {venue}\n  Columns: {columns}{unused}", []).append(file.name)
    for description, names in alike.items():
        yield harmless(names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "") + "\n" + description)
    yield f"Read {matches.summary()}."
    if labels := matches.calendar.labels:
        yield harmless(f"Seasons: {', '.join(labels) if len(labels) <= 6 else f'{labels[0]} to {labels[-1]}'}.")
    yield from map(harmless, matches.account.notes)
