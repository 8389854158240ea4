"""`yukon record`: record an agent's games, for a network to imitate."""

from argparse import ArgumentParser, Namespace

from yukon_agents.players.registry import BUILT_IN
from yukon_experiments.commands import add_rule_arguments, add_worker_arguments, whole
from yukon_experiments.games.recordings import record
from yukon_experiments.integrations.minari_export import dataset_path, export_minari
from yukon_experiments.support.shell import command_line
from yukon_experiments.support.typed import user_path


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of this command to its parser."""
    text = f"{', '.join(BUILT_IN)}, solver, a run folder, model.zip or module:attribute; options as in mc@budget=50"
    parser.add_argument("--agent", required=True, metavar="A", help=text)
    parser.add_argument("--games", required=True, type=whole, metavar="N", help="number of games, on fresh shuffles")
    parser.add_argument("--out", required=True, type=user_path, metavar="DIR", help="output folder, new or to resume")
    parser.add_argument("--seed", type=whole, default=0, metavar="S", help="seed of the shuffles (default: 0)")
    parser.add_argument("--minari", metavar="ID", help="also export a Minari dataset with an id such as yukon/ppo-v0")
    add_rule_arguments(parser)
    add_worker_arguments(parser)


def run(arguments: Namespace) -> None:
    """Record the games, and print the command that learns from them."""
    dataset_id = vars(arguments).pop("minari")
    if dataset_id:
        dataset_path(dataset_id)  # check the id before playing any games
    folder = record(**vars(arguments))
    if dataset_id:
        print(f"Minari dataset {dataset_id}: {export_minari(folder, dataset_id)}")
    print(f"Learn from the games: {command_line('train', '--imitate', folder, '--out', 'runs/student')}")
