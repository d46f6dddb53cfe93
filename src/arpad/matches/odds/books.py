"""Bookmakers, by the codes that publishers and feeds give them."""

import re

EXCHANGE, AVERAGE, BEST = "Betfair Exchange", "average", "best"
EXCHANGES = (EXCHANGE, "Matchbook", "Smarkets")
"""They take a commission."""
SHARPEST_FIRST = ("sharp", "close", "Pinnacle", EXCHANGE, AVERAGE)
NO_BOOKMAKERS = ("sharp", "close", AVERAGE, BEST)
"""Nobody has an account at these."""
BOOKS = {
    "B365": "Bet365", "PS": "Pinnacle", "P": "Pinnacle", "BFE": EXCHANGE, "Avg": AVERAGE, "BbAv": AVERAGE,
    "Max": BEST, "BbMx": BEST, "WH": "William Hill", "LB": "Ladbrokes", "BW": "bwin", "IW": "Interwetten",
    "VC": "BetVictor", "BV": "BetVictor", "1XB": "1xBet", "BF": "Betfair Sportsbook", "BFD": "Betfred",
    "BMGM": "BetMGM", "CL": "Coral", "GB": "Gamebookers", "SB": "Sportingbet", "SJ": "Stan James",
}  # fmt: skip


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


_SPELLINGS = {_plain(each): name for code, name in BOOKS.items() for each in (code, name)}
_SPELLINGS |= {_plain(name): name for name in (*EXCHANGES, *NO_BOOKMAKERS)}
_SPELLINGS |= dict.fromkeys(("exchange", "betfair", "betfairexuk", "betfairexeu", "betfairexau"), EXCHANGE)
_SPELLINGS |= {"hill": "William Hill", "closing": "close"}


def book_name(written: str) -> str:
    """As arpad shows it."""
    return _SPELLINGS.get(_plain(written), written.strip())


def book_key(written: str) -> str:
    """As it is compared."""
    return _plain(book_name(written))


def book_codes(book: str) -> list[str]:
    """What a bookmaker's headers may start with."""
    codes = [code for code, name in BOOKS.items() if name == book_name(book)]
    return sorted(codes, key=lambda code: _plain(code) != _plain(book)) or [book]


def book_named(code: str) -> str | None:
    """A code that ends in C is for the closing prices."""
    return BOOKS.get(code) or BOOKS.get(code.removesuffix("C"))
