"""The table of ratings."""

import numpy as np
import polars as pl

from arpad.engine.state import FORM_MATCHES, UNDATED
from arpad.errors import DataError
from arpad.matches.calendar import DateLike, as_date
from arpad.models.fitting.fit import Fit

_FORMS = pl.Series(
    ["".join("LDW?"[code >> 2 * age & 3] for age in reversed(range(FORM_MATCHES))) for code in range(4**FORM_MATCHES)]
)


def leaderboard(fit: Fit, top: int | None, min_matches: int, active_since: DateLike | None) -> pl.DataFrame:
    if top is not None and top < 0:
        raise DataError(f"top is {top}; it cannot be negative.")
    state, ratings = fit.brought_to(fit.today)
    model, careers = fit.model, state.careers
    played, matches = careers["played"], pl.col("matches")
    table = pl.DataFrame(
        {
            "name": fit.competitors.names,
            "rating": pl.Series(ratings, nan_to_null=True),
            "matches": played.astype(np.int64),
            "wins": careers["wins"].astype(np.int64),
            "draws": careers["draws"].astype(np.int64),
            "losses": (played - careers["wins"] - careers["draws"]).astype(np.int64),
            "form": _FORMS.gather(careers["form"]),
            "last_change": careers["change"],
            "peak": np.where(played > 0, np.maximum(careers["peak"], ratings), ratings),
            "last_played": careers["day"],
            "provisional": played + careers["experience"] < model.thin_below,
            **{
                name: pl.Series(column, nan_to_null=True)
                for name, column in model.details(state, fit.contexts.names.to_list()).items()
            },
            **({} if fit.competitors.ids is None else {"id": fit.competitors.ids}),
        }
    ).filter((played > 0) | ~np.isnan(careers["given"]))
    table = table.with_columns(
        pl.when(matches > 0).then(pl.col("form").str.tail(matches)),
        pl.when(matches > 0).then(pl.col("last_change")),
        pl.when((matches > 0) & (pl.col("last_played") != UNDATED)).then(pl.col("last_played").cast(pl.Date)),
    ).filter(matches >= min_matches)
    if active_since is not None:
        if fit.day == UNDATED:
            raise DataError("--active-since needs dates, and these matches have none.")
        table = table.filter(pl.col("last_played") >= as_date(active_since))
    table = table.sort("rating", "name", descending=[True, False], nulls_last=True)
    return table.select(pl.col("rating").rank("min", descending=True).cast(pl.Int64).alias("rank"), pl.all())[:top]
