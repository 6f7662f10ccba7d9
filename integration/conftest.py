import contextlib

import pytest

from harness import Server, corpus, open_oracle
from harness.demo import running_demo


@pytest.fixture
def serve():
    """Starts servers that end with the test: serve(lake, *flags)."""
    with contextlib.ExitStack() as servers:
        yield lambda *args, **kwargs: servers.enter_context(Server(*args, **kwargs))


@pytest.fixture(scope="module")
def server(lake):
    """Serves the `lake` of a module of tests."""
    with Server(lake) as running:
        yield running


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with running_demo(tmp_path_factory.mktemp("demo")) as running:
        yield running


@pytest.fixture(scope="session")
def corpus_lake(tmp_path_factory):
    lake = tmp_path_factory.mktemp("corpus")
    corpus.write_lake(lake)
    return lake


@pytest.fixture(scope="session")
def corpus_server(corpus_lake):
    with Server(corpus_lake) as server:
        yield server


@pytest.fixture(scope="session")
def corpus_oracle(corpus_lake):
    with open_oracle(corpus_lake) as database:
        yield database
