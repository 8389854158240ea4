"""The manual's examples run, and its tables say what the code does."""

import dataclasses
import inspect
import re
from unittest.mock import patch

import pytest

import yukon_agents
import yukon_env
import yukon_experiments
from helpers import PROJECT
from yukon_agents import Analysis
from yukon_agents.players.registry import BUILT_IN, VERSIONS
from yukon_env import OBSERVATIONS, PLANS_V2_FEATURES, ROLLOUT_FEATURES, Game, action_name
from yukon_env.envs.options import Options
from yukon_env.envs.outcomes import OUTCOME_WORDS, Outcome
from yukon_env.native.cache import is_ours
from yukon_env.observations import registry

PAGES = {file.name: file.read_text("utf-8") for file in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]}
EXAMPLES = {
    f"{name}-{number}": code
    for name, text in PAGES.items()
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
}


def table(page, first_heading):
    """Its rows, with the `quoted` words of each cell, or else the cell's text."""
    lines = re.search(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", PAGES[page], re.MULTILINE)[1].splitlines()
    return [[re.findall("`(.*?)`", cell) or cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, no_sandbox):
    code = re.sub(r"\.learn\(\d+_000\)", ".learn(1)", EXAMPLES[name])  # on a small scale
    code = code.replace('"1-200"', '"1-2"').replace("range(400)", "range(20)")
    with patch.dict(OBSERVATIONS), patch.dict(registry._BY_NAME), patch.dict(VERSIONS), patch.dict(BUILT_IN):
        exec(code, {"__name__": "__main__"})


def test_options_and_their_defaults():
    documented = {name: eval(default) for [name], [default], _ in table("environment.md", "Option")}
    assert documented == dataclasses.asdict(Options(numeric_info=True))


def test_actions_and_outcomes():
    for span, [first], [last], _ in table("environment.md", "Actions"):
        assert [action_name(int(end)) for end in span.split(" to ")] == [first, last]
    documented = [
        (Outcome[name], int(number), eval(word)) for [name], number, [word], _ in table("environment.md", "Outcome")
    ]
    assert documented == [(outcome, outcome, OUTCOME_WORDS[outcome]) for outcome in Outcome]


def test_observation_shapes_and_features():
    documented = {
        registry.versioned(eval(name)): shapes for [name], shapes, _ in table("environment.md", "Observation")
    }
    assert documented.keys() == OBSERVATIONS.keys()
    for name, space in ((name, observation.space) for name, observation in OBSERVATIONS.items()):
        assert [str(part.shape) for part in (space.values() if isinstance(space, dict) else [space])] == documented[
            name
        ]
    spans = [[PLANS_V2_FEATURES.index(name) for name in names] for names, _ in table("environment.md", "Features")]
    assert [column for first, last in spans for column in range(first, last + 1)] == list(range(len(PLANS_V2_FEATURES)))


def test_rollout_features():
    assert [name for names, _ in table("search.md", "Feature") for name in names] == list(ROLLOUT_FEATURES)


def is_documented(thing):
    """Return whether a function's or class's docstring exists, and describes each of its arguments."""
    function = thing.__init__ if inspect.isclass(thing) else thing
    text = f"{inspect.getdoc(thing) or ''}\n{function.__doc__ or ''}"
    arguments = inspect.signature(function).parameters if is_ours(function) else ()
    described = re.findall(r"^\s*\*{0,2}(\w+)\b.*:", text, re.MULTILINE)
    return inspect.getdoc(thing) and {*arguments} <= {*described, "self", "cls"}


@pytest.mark.parametrize("package", [yukon_env, yukon_agents, yukon_experiments])
def test_every_public_name_is_documented_with_its_arguments(package):
    public = {name: getattr(package, name) for name in package.__all__}
    for name, thing in list(public.items()):
        methods = inspect.getmembers(thing, inspect.isroutine) if inspect.isclass(thing) else ()
        public |= {f"{name}.{method}": function for method, function in methods if not method.startswith("_")}
    functions = {name: thing for name, thing in public.items() if callable(thing) and is_ours(thing)}
    assert len(functions) > 10 and not [name for name, thing in functions.items() if not is_documented(thing)]


def test_members_of_game():
    documented = {name for names, _ in table("environment.md", "Member") for name in names}
    assert documented == {name for name in dir(Game) if not name.startswith("_")}
    assert Game(re.search(r"```text\n(.*?)```", PAGES["environment.md"], re.DOTALL)[1]).face_down == 1


def test_agents_and_their_options():
    assert [name for [name], _ in table("agents.md", "Field")] == [field.name for field in dataclasses.fields(Analysis)]
    documented = {names[0]: list(options) for names, options, _ in table("agents.md", "Name")}
    for name, maker in BUILT_IN.items():
        defaults = {p.name: p.default for p in inspect.signature(maker).parameters.values()}
        if "budget" in defaults:
            defaults["budget"] = maker().budget
        assert documented[name] == [key if value is None else f"{key}={value!r}" for key, value in defaults.items()]


def test_pages_that_the_source_cites_exist():
    sources = (file for folder in ("yukon_env", "agents", "experiments") for file in (PROJECT / folder).rglob("*.py"))
    cited = {page for file in sources for page in re.findall(r"docs/([\w-]+\.md)", file.read_text("utf-8"))}
    assert cited and cited <= PAGES.keys()


@pytest.mark.parametrize("page", PAGES)
def test_links_to_files_lead_somewhere(page):
    """The site's build checks the links between pages, but not those to pictures and programs."""
    folder = PROJECT if page == "README.md" else PROJECT / "docs"
    targets = re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', PAGES[page])
    assert not [target for target in targets if not (folder / target).exists()]
