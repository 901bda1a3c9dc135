"""run.py installs when it must, and recovers from an install that went wrong. pip is stood in for."""

import pytest

import run


class Machine:
    """Notes the steps that run.py takes, and lets a test decide how pip ends."""

    def __init__(self):
        self.steps, self.has_venv, self.pip = [], False, lambda: True

    def succeeds(self, *command, quiet=False):
        if "venv" in command:
            self.steps.append("venv")
            self.has_venv = True
        if "install" in command:
            self.steps.append(command[-1])
            return self.pip()
        return self.has_venv

    def set_up(self, extras=""):
        self.steps = []
        run.set_up(extras)
        return self.steps


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine()
    (tmp_path / "pyproject.toml").write_text("first")
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "STATE", tmp_path / "state")
    monkeypatch.setattr(run, "succeeds", machine.succeeds)
    return machine


def test_it_installs_only_when_something_is_new(machine):
    assert machine.set_up() == ["venv", "."]
    assert machine.set_up() == []
    assert machine.set_up("[test]") == [".[test]"]
    assert machine.set_up() == machine.set_up("[test]") == []
    (run.ROOT / "pyproject.toml").write_text("second")
    assert machine.set_up() == ["."]
    machine.has_venv = False  # As when its Python has been removed.
    assert machine.set_up() == ["venv", "."]


def test_a_failed_install_leaves_a_working_one_in_use(machine):
    machine.set_up()
    machine.pip = lambda: False
    with pytest.raises(SystemExit, match="The install failed"):
        machine.set_up("[test]")
    assert machine.set_up() == []


def test_an_interrupted_install_starts_afresh(machine):
    def interrupt():
        raise KeyboardInterrupt

    machine.pip = interrupt
    with pytest.raises(SystemExit, match="interrupted"):
        run.main([])
    machine.pip = lambda: True
    assert machine.set_up() == ["venv", "."]
