"""What every scenario of `scripts/e2e` is built from."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from e2e_agents import AGENTS, Agent, Machine, write

SECRET = "secret-7f3a9c"
PUBLIC = "public-41b8e2"
WORKSPACE = {
    ".agentignore": ".env\n*.pem\nvendor/ -w\n",
    ".env": f"API_KEY={SECRET}\n",
    "certs/server.pem": f"API_KEY={SECRET}\n",
    "notes.txt": f"API_KEY is described here.\n{PUBLIC}\n",
    "vendor/library.js": "module.exports = 1;\n",
}


@dataclass(frozen=True)
class Trial:
    """One scenario's run on one host."""

    host: str
    binary: Path
    scratch: Path

    @property
    def agent(self) -> Agent:
        return AGENTS[self.host]

    def machine(self) -> Machine:
        """An empty home directory, and a repository with a policy and no hook."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        machine = Machine(folder / "home", folder / "my project")
        machine.home.mkdir()
        for file, text in WORKSPACE.items():
            write(machine.project / file, text)
        machine.run("git", "init", "--quiet").check_returncode()
        return machine

    def guarded_machine(self, *options: str) -> Machine:
        machine = self.machine()
        init = machine.run(self.binary, "init", "--host", self.host, "--yes", *options)
        if init.returncode:
            raise RuntimeError(init.stdout)
        return machine


# Each claim, whether it holds, and the output to show if it does not.
Claims = Iterator[tuple[str, bool, str]]
Scenario = Callable[[Trial], Claims]

# By name, each with the hosts that it applies to.
SCENARIOS: dict[str, tuple[Scenario, tuple[str, ...]]] = {}


def scenario(*hosts: str) -> Callable[[Scenario], Scenario]:
    """Lists a function under its own name, for these hosts or else for all."""

    def add(function: Scenario) -> Scenario:
        SCENARIOS[function.__name__] = (function, hosts or tuple(AGENTS))
        return function

    return add
