"""The former name of `worker_process`."""

from yukon_experiments.support.worker_process import WorkerProcess as Sandbox  # noqa: F401

_shared = None
