import pytest

from yukon_experiments.training import folder


@pytest.fixture(autouse=True)
def no_curves(request, monkeypatch):
    """Drawing one takes longer than a tiny run. A test that names the curve gets it."""
    if "curve" not in request.node.name:
        monkeypatch.setattr(folder, "write_curve", lambda *_: None)
