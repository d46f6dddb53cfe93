import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import arpad

PUBLISHED = {
    "multiplicative": [0.3587380, 0.4211273, 0.2201347],
    "additive": [0.3595618, 0.4239740, 0.2164642],
    "power": [0.3591711, 0.4237308, 0.2170981],
    "odds_ratio": [0.3588104, 0.4225614, 0.2186282],
    "shin": [0.3593439, 0.4232438, 0.2174122],
}


@pytest.mark.parametrize("method", PUBLISHED)
def test_each_method_on_one_market_and_on_many(method):
    assert arpad.devig([2.7, 2.3, 4.4], method) == approx(PUBLISHED[method], abs=1e-7)
    many = arpad.devig([[2.7, np.nan, 4.4], *[[2.7, 2.3, 4.4]] * 9000], method)
    assert np.isnan(many[0]).all()
    assert np.abs(many[1:] - PUBLISHED[method]).max() < 1e-7


def test_the_values_that_the_shin_package_publishes():
    assert arpad.devig([2.6, 2.4, 4.3]) == approx([0.37299406, 0.40477941, 0.22222653], abs=1e-8)
    assert arpad.devig([1.5, 2.74]) == approx([0.65085158, 0.34914842], abs=1e-8)


@pytest.mark.parametrize("method", PUBLISHED)
@given(odds=st.lists(st.floats(1.01, 500), min_size=2, max_size=12) | st.just([1.15, 5, 10, 25]))
def test_any_book_gives_positive_chances_in_the_order_of_its_prices(method, odds):
    chances = arpad.devig(sorted(odds), method)
    assert chances.sum() == approx(1)
    assert chances.min() > 0
    assert (np.diff(chances) <= 1e-12).all()


@pytest.mark.parametrize("odds", [[1.15, 5, 10, 25], [2.2, 3.9, 4.4], [1.01, 1.01, 1.01, 90]])
def test_the_solvers_solve_their_equations_with_or_without_a_margin(odds):
    implied = 1 / np.array(odds)
    powers = np.log(arpad.devig(odds, "power")) / np.log(implied)
    ratios = implied / (1 - implied) * (1 / arpad.devig(odds, "odds_ratio") - 1)
    shin = arpad.devig(odds, "shin")
    insiders = (implied**2 / implied.sum() - shin**2) / (shin - shin**2)
    assert max(map(np.ptp, (powers, ratios, insiders))) < 1e-7


def test_overround_and_hold():
    assert [arpad.overround(["-110", "-110"]), arpad.hold(["-110", "-110"])] == approx([0.04762, 0.04545], abs=1e-5)


def test_notations_in_and_out():
    prices = ["2.5", "2,5", "6/4", "+150", 2.5, "evens", -700, "-700"]
    assert list(map(arpad.decimal_odds, prices)) == approx([2.5] * 5 + [2, 8 / 7, 8 / 7], rel=1e-15)
    assert [arpad.format_odds(1 / 0.35, each) for each in ("decimal", "fractional", "american")] == [
        "2.857143",
        "13/7",
        "+185.71",
    ]
    assert [arpad.format_odds(8 / 7, each) for each in ("fractional", "american")] == ["1/7", "-700"]
    assert [arpad.decimal_odds("150", each) for each in ("decimal", "american")] == [150, 2.5]


@pytest.mark.parametrize("price", ["150", "NL", "", "1.0", 0.5, "-50", "0/1", "inf"])
def test_what_is_no_price_is_refused(price):
    with pytest.raises(arpad.ArpadError):
        arpad.decimal_odds(price)
