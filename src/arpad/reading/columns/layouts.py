"""Publishers' layouts. Each declares which header plays which role, and derives the few columns that are missing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import polars as pl

from arpad.matches.summary import ReadingSummary
from arpad.reading import values
from arpad.reading.columns import companions, pgn_tags
from arpad.reading.formats.sheet import Sheet


@dataclass(frozen=True, kw_only=True)
class Layout:
    name: str
    signature: str = ""
    """The headers, separated by spaces, that together identify it. `a|b` is either."""
    roles: Mapping[str, str] = field(default_factory=dict)
    has_home: bool = True
    winner_first: bool = False
    winner_stands: bool = False
    """Equal scores do not make a draw."""
    date_order: str | None = None
    odds_format: str | None = None
    season_start: str | None = None
    season_of: Callable[[pl.Expr], pl.Expr] | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    price_suffixes: Mapping[str, str] = field(default_factory=dict)
    """A bookmaker's header is its code and this, by outcome."""
    offer: tuple[str, ...] = ()
    sharp: tuple[str, ...] = ()
    close: tuple[str, ...] = ()
    """Bookmakers' codes. The offer is the first that the file has; the others are chosen row by row."""
    derive: Callable[[Sheet, ReadingSummary], pl.DataFrame] | None = None
    """Adds columns to the cells, under arpad's own names."""


BOOKS = {
    "B365": "Bet365", "PS": "Pinnacle", "BFE": "Betfair Exchange", "Avg": "average", "BbAv": "average",
    "Max": "best", "BbMx": "best", "WH": "William Hill", "LB": "Ladbrokes", "BW": "bwin", "IW": "Interwetten",
    "VC": "BetVictor", "BV": "BetVictor",
}  # fmt: skip


def _number(sheet: Sheet, header: str) -> pl.Expr:
    found = sheet.find(header)
    text = pl.col(found).cast(pl.String) if found else pl.lit(None, pl.String)
    return text.str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def _european_season(date: pl.Expr) -> pl.Expr:
    """A file of one season is named by the year it starts in. That of 2019 ran into August 2020."""
    started_late = date.is_between(pl.date(2020, 7, 1), pl.date(2020, 8, 2))
    by_date = date.dt.year() - ((date.dt.month() < 7) | started_late).cast(pl.Int32)
    one_season = (date.max() - date.min() < pl.duration(days=375)) & (date.min().dt.month() >= 7)
    return pl.when(one_season & (date.max().dt.year() == 2020)).then(date.min().dt.year()).otherwise(by_date)


def _nflverse(sheet: Sheet, _: ReadingSummary) -> pl.DataFrame:
    return sheet.cells.with_columns(spread=-_number(sheet, "spread_line"), **_play_offs(sheet, "game_type", "REG"))


def _five_thirty_eight(sheet: Sheet, _: ReadingSummary) -> pl.DataFrame:
    return sheet.cells.with_columns(**_play_offs(sheet, "playoff", "0"))


def _play_offs(sheet: Sheet, header: str, regular: str) -> dict[str, pl.Expr]:
    found = sheet.find(header)
    if found is None:
        return {}
    return {"stage": pl.when(values.words(sheet.cells[found]) != regular.lower()).then(pl.lit("play-off"))}


def _tennis_data(sheet: Sheet, _: ReadingSummary) -> pl.DataFrame:
    def games(side: str) -> pl.Expr:
        total = pl.sum_horizontal(_number(sheet, f"{side}{number}") for number in range(1, 6))
        return pl.when(_number(sheet, "W1").is_not_null() & _number(sheet, "L1").is_not_null()).then(total)

    return sheet.cells.with_columns(home_score=games("W"), away_score=games("L"))


def _sackmann(sheet: Sheet, _: ReadingSummary) -> pl.DataFrame:
    event = pl.col(sheet.find("tourney_id") or "").cast(pl.String)
    return sheet.cells.with_columns(season=event.str.extract(r"(\d{4})"))


_FOOTBALL_PRICES = {
    "price_suffixes": {"home": "H", "draw": "D", "away": "A"},
    "offer": ("B365", "WH"),
    "sharp": ("PS", "BFE", "Avg", "BbAv"),
    "close": ("PSC", "BFEC", "AvgC", "B365C"),
    "odds_format": "decimal",
    "date_order": "dmy",
}

PGN = Layout(
    name="PGN",
    roles={
        "home": "White", "away": "Black", "result": "Result", "round": "Round", "home_rating": "WhiteElo",
        "away_rating": "BlackElo", "home_id": "WhiteFideId", "away_id": "BlackFideId",
    },
    derive=pgn_tags.derived,
)  # fmt: skip

LAYOUTS = (
    Layout(
        name="Kaggle March Mania",
        signature="Season DayNum WTeamID LTeamID WLoc",
        roles={
            "home": "WTeamID", "away": "LTeamID", "home_id": "WTeamID", "away_id": "LTeamID", "home_score": "WScore",
            "away_score": "LScore", "venue": "WLoc", "season": "Season",
        },
        has_home=False,
        winner_first=True,
        derive=companions.kaggle_names_and_dates,
    ),
    Layout(
        name="football-data.co.uk",
        signature="Div Date HomeTeam|HT AwayTeam|AT",
        roles={
            "home": "HomeTeam|HT", "away": "AwayTeam|AT", "home_score": "FTHG", "away_score": "FTAG", "result": "FTR",
            "date": "Date", "competition": "Div", "season": "Season",
        },
        season_start="07-01",
        season_of=_european_season,
        **_FOOTBALL_PRICES,  # type: ignore[arg-type]
    ),
    Layout(
        name="football-data.co.uk, extra leagues",
        signature="Country League Date Home Away HG|PH|PSH",
        roles={
            "home": "Home", "away": "Away", "home_score": "HG", "away_score": "AG", "result": "Res", "date": "Date",
            "competition": "League", "season": "Season",
        },
        **_FOOTBALL_PRICES,  # type: ignore[arg-type]
    ),
    Layout(
        name="FiveThirtyEight",
        signature="date season team1 team2 score1 score2 elo1|elo1_pre|spi1",
        roles={
            "home": "team1", "away": "team2", "home_score": "score1", "away_score": "score2", "date": "date",
            "season": "season", "neutral": "neutral", "competition": "league", "home_rating": "elo1|elo1_pre",
            "away_rating": "elo2|elo2_pre",
        },
        derive=_five_thirty_eight,
    ),
    Layout(
        name="nflverse",
        signature="game_id season gameday away_team home_team location",
        roles={
            "home": "home_team", "away": "away_team", "home_score": "home_score", "away_score": "away_score",
            "date": "gameday", "season": "season", "id": "game_id", "venue": "location", "competition": "game_type",
            "odds_home": "home_moneyline", "odds_away": "away_moneyline", "spread_odds_home": "home_spread_odds",
            "spread_odds_away": "away_spread_odds",
        },
        odds_format="american",
        season_start="08-01",
        aliases={"STL": "LA", "SD": "LAC", "OAK": "LV"},
        derive=_nflverse,
    ),
    Layout(
        name="martj42 internationals",
        signature="date home_team away_team home_score away_score tournament city country neutral",
        roles={
            "home": "home_team", "away": "away_team", "home_score": "home_score", "away_score": "away_score",
            "date": "date", "competition": "tournament", "neutral": "neutral",
        },
        derive=companions.shootout_winners,
    ),
    Layout(
        name="Sackmann tennis",
        signature="tourney_id tourney_date winner_name loser_name score round",
        roles={
            "home": "winner_name", "away": "loser_name", "home_id": "winner_id", "away_id": "loser_id",
            "score": "score", "date": "tourney_date", "round": "round", "competition": "tourney_name",
            "context": "surface", "best_of": "best_of", "home_points": "winner_rank_points",
            "away_points": "loser_rank_points",
        },
        has_home=False,
        winner_first=True,
        winner_stands=True,
        derive=_sackmann,
    ),
    Layout(
        name="tennis-data.co.uk",
        signature="Tournament Date Surface Round Winner Loser W1 L1",
        roles={
            "home": "Winner", "away": "Loser", "date": "Date", "round": "Round", "competition": "Tournament",
            "context": "Surface", "best_of": "Bestof", "status": "Comment", "home_points": "WPts",
            "away_points": "LPts",
        },
        has_home=False,
        winner_first=True,
        winner_stands=True,
        odds_format="decimal",
        season_of=lambda date: date.dt.offset_by("10d").dt.year(),  # A season may open in late December.
        price_suffixes={"home": "W", "away": "L"},
        offer=("B365",),
        sharp=("PS", "BFE", "Avg"),
        derive=_tennis_data,
    ),
    Layout(
        name="pairwise votes",
        signature="model_a|left model_b|right winner",
        roles={
            "home": "model_a|left", "away": "model_b|right", "winner": "winner", "date": "date|tstamp|timestamp",
            "weight": "weight", "context": "context",
        },
        has_home=False,
    ),
)  # fmt: skip
