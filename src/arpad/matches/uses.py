"""Which facts of a match a model's ratings depend on."""

from typing import NamedTuple


class Uses(NamedTuple):
    """What a model takes account of, under its present parameters. It ignores, or refuses, whatever is False."""

    teams: bool = False
    """It rates sides that have several members."""
    numbers: bool = False
    """The larger of two sides has an advantage."""
    races: bool = False
    """It rates races, so its rule has the methods of `RaceRule`."""
    scores: bool = False
    muted_scores: bool = False
    """No score, however large, can move a rating far."""
    shots: bool = False
    prices: bool = False
    features: bool = False
    chances: bool = False
    """It takes its forecasts from the results' own columns `p_home`, `p_draw` and `p_away`."""
    neutral: bool = False
    """There is a home advantage, except on neutral ground."""
    stated_home: bool = False
    """That advantage is one of the model's parameters, and is not learned from the results."""
    season: bool = False
    context: bool = False
    best_of: bool = False
    games: bool = False
    """A competitor's K depends on how many matches they have played."""
    rating_tags: bool = False
    """Newcomers start at the official ratings that their matches are tagged with."""
    date: bool = False
    """Its rules differ from one date to another."""
    cluster: bool = False
    competition: bool = False
    shootout: bool = False
    """It has rules for shoot-outs and for the stages of a tournament."""
    shootout_winner: bool = False
    top_ten: bool = False
    """A change depends on who is in the top ten, and so on the ratings of the whole field."""
