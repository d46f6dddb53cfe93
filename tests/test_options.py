"""Every public function shows its options to `help()`, and refuses a misspelt one with a suggestion."""

import inspect
import pickle
import pydoc

import pytest

import arpad

FUNCTIONS = {name: each for name in arpad.__all__ if inspect.isfunction(each := getattr(arpad, name))}
FUNCTIONS |= {
    f"charts.{name}": each
    for name, each in inspect.getmembers(arpad.charts, inspect.isfunction)
    if each.__module__ == arpad.charts.__name__ and not name.startswith("_")
}
FUNCTIONS |= {"Policy": arpad.Policy, "LeagueRules": arpad.LeagueRules, "Ratings": arpad.Ratings}
del FUNCTIONS["model"]  # Its keywords depend on the model that it is given.


def keywords_of(function):
    """Those that are long enough for one wrong letter to leave them recognisable."""
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind is not each.VAR_POSITIONAL and len(each.name) > 3]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_suggests_the_option_that_was_misspelt(name):
    for keyword in keywords_of(FUNCTIONS[name]):
        with pytest.raises(arpad.ArpadError, match=f"no option '{keyword}x'. Did you mean .*'{keyword}'") as caught:
            FUNCTIONS[name](**{keyword + "x": 1})
        assert isinstance(caught.value, TypeError)
        assert caught.value.option == keyword + "x"


def test_a_model_suggests_the_parameter_that_was_misspelt():
    with pytest.raises(arpad.ModelError, match="Did you mean 'home_advantage'"):
        arpad.model("classic", home_advantag=50)


@pytest.mark.parametrize(
    ("method", "arguments", "slip", "meant"),
    [
        ("record", ["Ann", "Bo"], {"home_score": 1, "away_score": 0, "nuetral": True}, "neutral"),
        ("record", ["Ann", "Bo"], {"reslt": 1}, "result"),
        ("record", ["Ann", "Bo", 1, 1], {"shootout_winer": "Bo"}, "shootout_winner"),
        ("record_race", [["Ann", "Bo", "Cy"]], {"wieght": 2}, "weight"),
        ("record_race", [["Ann", "Bo", "Cy"]], {"place": [1, 1, 3]}, "places"),
        ("predict", ["Ann", "Bo"], {"bestof": 3}, "best_of"),
        ("predict_race", [["Ann", "Bo", "Cy"]], {"seasn": 2024}, "season"),
        ("forecast", [], {"markt": "total"}, "market"),
        ("forecast_all_pairs", [], {"contxt": "Clay"}, "context"),
        ("table", [], {"min_match": 1}, "min_matches"),
        ("view", [], {"active_sinse": "2024-01-01"}, "active_since"),
        ("save", [], {"pth": "state.json"}, "path"),
        ("kaggle_submission", [], {"seson": 2024}, "season"),
        ("history", [], {"smoth": True}, "smooth"),
        ("update", [arpad.SAMPLE], {"asof": "2024-01-01"}, "as_of"),
    ],
)
def test_ratings_suggest_the_option_that_was_misspelt(method, arguments, slip, meant):
    ratings = arpad.Ratings(initial={"Ann": 1500, "Bo": 1500, "Cy": 1500})
    with pytest.raises(arpad.UnknownOptionError, match=f"Did you mean .*'{meant}'"):
        getattr(ratings, method)(*arguments, **slip)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"k": 30}, "parameter of the model: write model=arpad.model('classic', k=30)."),
        ({"model": "nfl", "k": 30}, "parameter of the model: write model=arpad.model('nfl', k=30)."),
        ({"model": "auto", "k": 30}, "parameter of a model: write model=arpad.Elo(k=30)."),
        ({"top": 3}, "write arpad.rate(results).table(top=3)."),
        ({"zzz": 1}, "The options are results, model, by, as_of,"),
    ],
)
def test_a_keyword_that_belongs_elsewhere_is_shown_its_place(options, advice):
    with pytest.raises(arpad.ArpadError) as caught:
        arpad.rate(arpad.SAMPLE, **options)
    assert advice in str(caught.value)


def test_no_signature_hides_its_keywords():
    methods = [
        each
        for kind in (arpad.Ratings, arpad.GroupRatings)
        for name, each in inspect.getmembers(kind, inspect.isfunction)
        if not name.startswith("_")
    ]
    assert len(FUNCTIONS) > 40
    for function in (*FUNCTIONS.values(), *methods):
        assert "**" not in str(inspect.signature(function)), function


@pytest.mark.parametrize(
    ("function", "shown"),
    [
        (arpad.bet, ["fraction: float = 0.25", "fraction: The share of full Kelly.", "skip_bad_rows: bool = False"]),
        (arpad.Policy, ["min_edge: float = 0.02", "min_edge: The least expected return"]),
        (arpad.simulate, ["runs: int = 100000", "round_robin: Add what"]),
        (arpad.Ratings.record, ["best_of: int | None = None", "shootout_winner: The side that won"]),
    ],
)
def test_help_gives_the_type_the_default_and_the_meaning(function, shown):
    text = pydoc.plain(pydoc.render_doc(function))
    assert [each for each in shown if each not in text] == []
    assert "About(" not in text


def test_functions_and_policies_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(arpad.rate)) is arpad.rate
    assert pickle.loads(pickle.dumps(arpad.Policy(fraction=0.1))).fraction == 0.1


def test_a_model_and_the_list_of_models_answer_a_misspelt_keyword():
    with pytest.raises(TypeError, match="Did you mean 'home_advantage'"):
        arpad.Elo(home_advantge=50)
    with pytest.raises(TypeError, match="Did you mean 'name'"):
        arpad.models(nme="nfl")
    assert "home_advantage" in inspect.signature(arpad.Elo).parameters
