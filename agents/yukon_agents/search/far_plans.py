"""Plans that lie beyond the environment's search for them.

That search counts every hop, so late in a game it misses the progress that takes a long run to the foundations and
back. The solver's counted game has no hops, and sends unwanted cards home unasked.
"""

from yukon_agents.solver.hops import with_hops
from yukon_agents.solver.lines import CountedGames, Line, linked_and_covered, setups_of
from yukon_env.arrays import Array
from yukon_env.constants import ACTION_CARD, MAX_MOVES
from yukon_env.core.plans import MAX_PLAN_STEPS, PlanRecord
from yukon_env.game import Game

_STATES = 200  # ten times as many won no more games


def _mending_lines(positions: Array) -> list[Line]:
    """The shortest line to each set of bad links that one step can mend; none if hops are the only quiet moves."""
    games, bad = CountedGames(setups_of(positions)), int(positions["bad"][0])
    quiet, seen, mending = list[Line](), set[bytes](), dict[int, Line]()

    def note(line: Line) -> None:
        if mended := bad & ~linked_and_covered(line.state)[0]:
            mending.setdefault(mended, line)
        elif line.state not in seen and len(quiet) < _STATES:
            seen.add(line.state)
            quiet.append(line)

    note(Line(games.after(0, games.start)))
    for line in quiet:  # which grows meanwhile
        for longer in games.longer(0, line):
            note(longer)
    return [] if seen == {games.start} else list(mending.values())


def add_far_plans(positions: Array, plans: PlanRecord) -> None:
    """To the plans of `positions[0]`, whose face-down cards must be made up."""
    bad = int(positions["bad"][0])
    for line in _mending_lines(positions):
        actions, count = with_hops(positions[0], line.path()), plans["count"]
        steps = int((bad >> ACTION_CARD[actions].astype(int) & 1).argmax())
        if count < MAX_MOVES and steps <= MAX_PLAN_STEPS and actions[steps] not in plans["action"][:count]:
            plans["action"][count], plans["steps"][count], plans["count"] = actions[steps], steps, count + 1
            plans["path"][count, :steps] = actions[:steps]


def warm_up_far_plans() -> None:
    """Load or compile the kernels, so that no game pays for that."""
    games = CountedGames(setups_of((game := Game(1)).state.positions))
    with_hops(game.position, games.longer(0, Line(games.after(0, games.start)))[0].path())
