"""Writing a benchmark's summary as files: for programs, for a paper, and as one page."""

from pathlib import Path

from yukon_experiments.benchmark.comparisons import pair_table
from yukon_experiments.benchmark.figures import GameReference
from yukon_experiments.benchmark.findings import listed
from yukon_experiments.benchmark.summary import Summary
from yukon_experiments.benchmark.tables import pair_rows, shown_pairs
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.support.pages import REPORT_FILE as REPORT_FILE
from yukon_experiments.support.pages import SHARED_FILES
from yukon_experiments.support.shell import command_line
from yukon_experiments.support.storage import write_if_possible
from yukon_experiments.support.tabulating import as_csv

REPORT_FILES = (*SHARED_FILES, "plot.png", "plot.pdf", "pairs.csv")


def _replay_command(command: str, deal: Deal, game: GameReference) -> str:
    return command_line(command, f"--replay={game['folder']}", f"--agent={game['stored_as']}", f"--deal={deal}")


def _comparing_commands(deal: Deal, winner: GameReference, games: list[GameReference]) -> dict[str, list[str]]:
    """Return, for each loser, the commands that show its game beside the winner's.

    `watch` takes a label from the first folder that has it, so two agents with one label need a command each.
    """
    commands, beside_winner = {}, {game["stored_as"] for game in games if game["folder"] == winner["folder"]}
    for loser in (game for game in games if not game["won"]):
        folders = dict.fromkeys((winner["folder"], loser["folder"]))
        if len(folders) > 1 and loser["stored_as"] in beside_winner:
            commands[loser["agent"]] = [f"{_replay_command('watch', deal, game)} --browser" for game in (winner, loser)]
        else:
            words = f"--agent={winner['stored_as']}", f"--against={loser['stored_as']}", f"--deal={deal}"
            commands[loser["agent"]] = [command_line("watch", "--browser", "--replay", *folders, *words)]
    return commands


def write_report(summary: Summary, out: Path) -> None:
    """Write the `REPORT_FILES` of `summary` into the folder `out`, which the caller has claimed."""
    shows_all = len(shown_pairs(summary)) == len(summary.pairs)
    summary.write(
        out,
        "plot",
        "benchmark/report.html.jinja",
        all_pairs=None if shows_all else pair_table(summary.pairs, len(summary.pairs)),
        listed=listed,
        replay_command=_replay_command,
        comparing_commands=_comparing_commands,
    )
    write_if_possible(out / "pairs.csv", as_csv(pair_rows(summary)))
