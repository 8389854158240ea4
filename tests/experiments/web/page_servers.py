"""The real commands' servers, in this process: it has its kernels already, and a test can stand in for their work."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event, Thread
from unittest.mock import patch

from yukon_experiments.cli import main


@contextmanager
def serving(command, *more):
    """Gives the address."""
    listening, done = Future(), Event()

    def run(server, arguments):
        Thread(target=server.run, daemon=True).start()
        listening.set_result(server)
        done.wait()

    with ThreadPoolExecutor(1) as thread:
        with patch("yukon_experiments.commands.serving._run", run):
            ended = thread.submit(main, [*command.split(), *map(str, more), "--port", "0"])
            wait([listening, ended], return_when=FIRST_COMPLETED)
        assert listening.done(), ended.result()
        server = listening.result()
        try:
            yield f"http://127.0.0.1:{server.effective_port}/"
        finally:
            server.trigger.pull_trigger(server.close)
            server.task_dispatcher.shutdown()
            done.set()
