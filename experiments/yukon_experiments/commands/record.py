from argparse import ArgumentParser, Namespace

from yukon_agents.loading import BUILT_IN
from yukon_experiments.commands import add_rule_argument, add_worker_arguments, whole
from yukon_experiments.games.recordings import record
from yukon_experiments.integrations.minari_export import dataset_path, export_minari
from yukon_experiments.support.shell import command_line
from yukon_experiments.support.typed import user_path


def add_arguments(parser: ArgumentParser) -> None:
    text = f"{', '.join(BUILT_IN)}, solver, a run folder or module:attribute; options follow as in ppo@guesses=64"
    parser.add_argument("--agent", required=True, metavar="A", help=text)
    parser.add_argument("--games", required=True, type=whole, metavar="N", help="each on a fresh shuffle")
    parser.add_argument("--out", required=True, type=user_path, metavar="DIR", help="resumes what is there")
    parser.add_argument("--seed", type=whole, default=0, metavar="S", help="for the shuffles (default: 0)")
    parser.add_argument("--minari", metavar="ID", help="then export all its games as a Minari dataset: yukon/ppo-v0")
    add_rule_argument(parser)
    add_worker_arguments(parser)


def run(arguments: Namespace) -> None:
    if dataset_id := vars(arguments).pop("minari"):
        dataset_path(dataset_id)  # fails now, and not after all the games
    folder = record(**vars(arguments))
    if dataset_id:
        print(f"Minari dataset {dataset_id}: {export_minari(folder, dataset_id)}")
    print(f"Learn from the games: {command_line('train', '--imitate', folder, '--out', 'runs/student')}")
