import pytest

from proof.apis import Machine


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    with Machine(tmp_path_factory.mktemp("machine")) as started:
        yield started


@pytest.fixture(scope="module", autouse=True)
def browser_closed_after_each_module(machine):
    yield
    machine.close_browser()
