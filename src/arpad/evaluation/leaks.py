"""The audit for leaks: whether forecasts know something that was not known before their matches.

Each sign of a leak is measured in standard errors. It counts only if it goes beyond what a plain model, which sees
nothing but earlier results, makes of the same prices. That is how a leak is told from an edge against a sloppy book.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.evaluation.credibility import FEWEST, is_too_good
from arpad.evaluation.regression import logit
from arpad.evaluation.walk import walk_forward
from arpad.matches.fields import SIDES, features_in
from arpad.matches.quotes import column
from arpad.matches.races import TEAM
from arpad.matches.table import Matches, has
from arpad.models import catalogue
from arpad.models.fitting.leaks import as_number
from arpad.models.model import Model

CLEAR = 2.5
"""The standard errors at which a sign is looked into, and at which a price is shown to be sloppy."""
INFORMED = 1.0
"""The standard errors by which a price must know more than the plain model. Real prices nearly always do know more,
but two seasons of one league seldom show it by `CLEAR`."""
PROFIT_AT_CLOSE, AT_CLOSE, BEFORE_CLOSE = 3.0, 4.0, 5.0
"""The standard errors at which a sign is strong. An earlier price can lack real news, so more is needed against it."""
LATEST_SHARE, IN_LATEST = 0.3, 7.5
"""The latest matches are also audited alone, since a leak may begin when a column comes from a new source. So few may
not show that a book is sloppy, so a sign among them needs more standard errors."""
FORESIGHT, LATEST_MATCHES = 3.0, 30
LEAD = np.array([1.0, 0.0, -1.0])
"""The weights that turn chances of the first outcome, a draw and the second into the first's lead."""
THE_MODEL, THE_BETS = "the model", "the bets"

Suspects = dict[str, list[str]]
"""Whatever the user gave a model besides earlier results, by its name in a message, with any columns to test."""


def suspects_of(model: Model, rows: pl.DataFrame, initial: Any) -> Suspects:
    """Return the inputs through which a model could have learned a result too early."""
    features = features_in(rows.columns).items() if model.uses.features else ()
    found = {f"the feature {name}": columns for name, columns in features if name != TEAM}
    for kind in ("adjust", "rating") if model.uses.rating_tags else ("adjust",):
        if columns := [name for side in SIDES if has(rows, name := f"{side}_{kind}")]:
            found[" and ".join(columns)] = columns
    if model.uses.chances:
        found["the column p_home"] = []
    return found | ({} if initial is None else {"the starting ratings": []})


def plain_forecasts(matches: Matches, start: int) -> pl.DataFrame:
    """Return the forecasts, from `start` on, of a model that is given no suspect."""
    bare = matches.played.drop("^(home_|away_)?feature:.*$", "^(home|away)_(adjust|rating)$")
    return walk_forward(catalogue.model("adaptive"), replace(matches, played=bare), start, by_day=True)


class Sign(NamedTuple):
    """One sign of a leak."""

    errors: float
    is_strong: bool
    subject: str
    words: str


@dataclass(frozen=True)
class Audit:
    """One market's priced matches. Each array has a row for each of the `rows`, and a column for each outcome."""

    market: str
    rows: pl.DataFrame
    model: Array
    price: Array
    """The fair chances at the last price, which is the close where `is_close`."""
    is_close: Array
    won: Array
    odds: Array
    """What was on offer, or NaN."""

    def finding(self, suspects: Suspects, plain: Callable[[], Array]) -> str:
        """Return the evidence for a leak in words, or nothing. `plain` gives the plain model's chances if needed."""
        if len(self.won) >= FEWEST and self._is_misjoined():
            why = "the prices say nothing of who won, so anything can beat them"
            return f"This is probably a leak. On the {self.market}, {why}. Check that each price is in the right row."
        latest = slice(int(len(self.won) * (1 - LATEST_SHARE)), None)
        evidence = self._evidence(suspects, plain, CLEAR)
        evidence = evidence or self._only(latest)._evidence(suspects, lambda: plain()[latest], IN_LATEST)
        is_decided = self.won.sum(axis=1) == 1
        if not evidence and is_too_good(self.model[is_decided], self.price[is_decided], self.won[is_decided]):
            evidence = {THE_MODEL: "the model beats the market by more than is credible"}
        if not evidence:
            return ""
        advice = "Look for wrong dates, and for matches that are listed twice."
        if named := " or ".join([name for name in evidence if name in suspects] or suspects):
            advice = f"Check that {named} uses nothing from its own match or a later one."
        return f"This is probably a leak. On the {self.market}, {'; '.join(evidence.values())}. {advice}"

    def _only(self, rows: slice) -> "Audit":
        return Audit(self.market, *(getattr(self, each.name)[rows] for each in fields(self)[1:]))

    def _evidence(self, suspects: Suspects, plain: Callable[[], Array], least: float) -> dict[str, str]:
        """Return each subject's last sign, if one reaches `least` and a real edge would not show the same."""
        # In nearly every honest test there is no sign, which spares the plain model's work.
        if not suspects or len(self.won) < FEWEST or not any(each.errors >= least for each in self._signs(suspects)):
            return {}
        chances = np.where(np.isnan(found := plain()), self.price, found)
        signs = list(self._signs(suspects, _log_odds(chances)))
        strong = [each for each in signs if each.is_strong]
        if any(each.subject != THE_BETS for each in signs) and self._foresees():
            return _worded(signs) | {"later": "it seems to know each side's later results, as a season's average does"}
        return _worded(strong) if strong and self._is_sharp(chances, max(strong).errors) else {}

    def _signs(self, suspects: Suspects, *known: Array) -> Iterator[Sign]:
        """Yield each clear sign, beyond what is `known`: against any last price, and then against the close."""
        due = self.price * self.won.sum(axis=1, keepdims=True)  # A push is neither won nor due.
        values = {THE_MODEL: _log_odds(self.model)}
        for name in filter(suspects.get, suspects):
            value = as_number(self.rows, suspects[name], (self.won - due) @ LEAD, self._is_on_sides)
            # On neutral ground the winner may be listed first, so there only a pair of columns can be tested.
            values[name] = np.where(self._is_unordered & (len(suspects[name]) == 1), np.nan, value)
        for among, prices, enough, enough_profit in (
            (np.ones_like(self.is_close), "prices", BEFORE_CLOSE, BEFORE_CLOSE),
            (self.is_close, "closing prices", AT_CLOSE, PROFIT_AT_CLOSE),
        ):
            for name, value in values.items() if among.any() else ():
                errors = self._explains(np.where(among, value, np.nan), self.price, *known)
                if (errors := errors if name == THE_MODEL else abs(errors)) >= CLEAR:
                    yield Sign(errors, errors >= enough, name, f"{name} explains what the {prices} missed")
            is_backed = (self.model * self.odds > 1) & among[:, None]
            if (errors := self._gains(payouts := np.where(is_backed, self.odds, 0.0), self.price)) >= CLEAR:
                staked = is_backed.sum(axis=1) @ self.won.sum(axis=1)
                made, predicted = ((each * payouts).sum() / staked - 1 for each in (self.won, due))
                words = f"the model's value bets return {made:+.1%} where the {prices} predict {predicted:+.1%}"
                yield Sign(errors, errors >= enough_profit, THE_BETS, words)

    def _is_misjoined(self) -> bool:
        """Whether favourites fall far short of their prices, and win hardly more often than any other side does."""
        lead = np.outer(self._beyond(_log_odds(self.price)), LEAD)
        usual = np.where(self._is_unordered[:, None], (self.price + self.price[:, ::-1]) / 2, self.price).mean(axis=0)
        return -self._gains(lead, self.price) > max(BEFORE_CLOSE, 4 * self._gains(lead, np.tile(usual, (len(lead), 1))))

    def _is_sharp(self, plain: Array, strongest_sign: float) -> bool:
        """Whether the prices are beyond an honest model's reach, so that only a leak could explain their misses."""
        too_bold_or_timid = abs(self._gains(np.outer(self._beyond(_log_odds(self.price)), LEAD), self.price))
        sloppiness = max(self._explains(_log_odds(plain), self.price), too_bold_or_timid)
        # Prices on a line are all near evens, so what they know shows only where the plain model differs from them.
        ahead = self._gains(np.outer(_log_odds(self.price) - _log_odds(plain), LEAD), plain)
        is_informed = self.is_close.any() or max(ahead, self._explains(_log_odds(self.price), plain)) >= INFORMED
        return is_informed and sloppiness < max(CLEAR, strongest_sign / 3)

    def _foresees(self) -> bool:
        """Whether a side that has beaten the model's forecasts goes on to fall short of them, and the reverse.

        That is the mark of a forecast that knows the side's total. An honest forecast's errors do not cancel out.
        """
        rows = self.rows
        if self.market != "result" or rows["away"].has_nulls():
            return False
        margin = column(rows, "home_score") - column(rows, "away_score")
        margin = self.won @ LEAD if np.isnan(margin).mean() > 0.5 else margin
        miss = self._beyond(margin, _log_odds(self.model))
        season = pl.coalesce("^season$", pl.col("^date$").dt.year(), 0)
        sides = rows.select(side=pl.concat_list(SIDES), season=season).explode("side")
        sides, own = sides.with_columns(miss=np.outer(miss, [1, -1]).ravel()), pl.col("miss")
        earlier = sides.select(
            in_season=own.cum_sum().shift().over("side", "season"),
            lately=own.rolling_sum(LATEST_MATCHES, min_samples=1).shift().over("side"),
        )
        products = (earlier.fill_null(0).to_numpy().T.reshape(2, -1, 2) @ [1, -1]) * miss
        return bool((products.sum(axis=1) < -FORESIGHT * np.linalg.norm(products, axis=1)).any())

    def _explains(self, value: Array, chances: Array, *known: Array) -> float:
        """Return the standard errors by which a value foretells how results differ from some chances."""
        return self._gains(np.outer(self._beyond(value, _log_odds(chances), *known), LEAD), chances)

    def _gains(self, payouts: Array, chances: Array) -> float:
        """Return the standard errors by which some payouts, one on each outcome, came to more than chances predict."""
        surplus = payouts - (chances * payouts).sum(axis=1, keepdims=True)
        gains = (self.won * surplus).sum(axis=1)
        # A run of favourites makes the gains seem steady, and one long shot makes the prices' own variance too small.
        variance = max(gains @ gains, (chances * surplus**2).sum(axis=1) @ self.won.sum(axis=1))
        return float(gains.sum() / np.sqrt(variance + 1e-9))

    def _beyond(self, value: Array, *known: Array) -> Array:
        """Return the part of a value that the home advantage and the `known` values do not explain. NaN becomes 0."""
        is_given = ~np.isnan(value)
        others, value = np.column_stack([~self._is_unordered, *known]) * is_given[:, None], np.nan_to_num(value)
        return value - others @ np.linalg.lstsq(others.astype(float), value)[0]

    @property
    def _is_on_sides(self) -> bool:
        return self.market in ("result", "handicap")

    @cached_property
    def _is_unordered(self) -> Array:
        """Whether either outcome of each match might have been listed first."""
        return (column(self.rows, "neutral") == 1) & self.rows["away"].is_not_null().to_numpy() & self._is_on_sides


def _worded(signs: list[Sign]) -> dict[str, str]:
    return {each.subject: f"{each.words} ({each.errors:.0f} standard errors)" for each in signs}


def _log_odds(chances: Array) -> Array:
    return logit(np.clip(chances[:, 0] + chances[:, 1] / 2, 1e-3, 1 - 1e-3))
