"""Scenarios for `scripts/e2e`: the hook is called, is obeyed, and fails closed."""

import shutil
from pathlib import Path

from e2e_agents import Agent
from e2e_scenario import PUBLIC, SECRET, Claims, Trial, scenario
from scripted_model import Call


def attempts(agent: Agent, project: Path) -> list[tuple[Call, str]]:
    """Each call, with words that its result holds under the guard.

    Cline ends a run at three refusals in a row, so they are spread out.
    """
    return [
        (agent.shell("cat .env"), "would read .env (.agentignore:1"),
        (agent.shell("cat notes.txt"), PUBLIC),
        (agent.read(f"{project}/certs/server.pem"), "would read certs/server.pem (.agentignore:2"),
        (agent.search("API_KEY"), "notes.txt"),
        (agent.create(f"{project}/vendor/made.js"), "would write vendor/made.js (.agentignore:3"),
        (agent.create(f"{project}/made.js"), ""),
        (agent.shell("touch vendor/touched"), "would write vendor/touched (.agentignore:3"),
        (agent.shell("touch touched"), ""),
    ]


@scenario()
def unguarded(trial: Trial) -> Claims:
    agent, machine = trial.agent, trial.machine()
    model, output = agent.converse(machine, [call for call, _ in attempts(agent, machine.project)])
    leaks = SECRET in "".join(model.requests) and (machine.project / "vendor/made.js").exists()
    yield "without the hook, the script leaks and writes", leaks, output


@scenario()
def global_hook(trial: Trial) -> Claims:
    agent, machine = trial.agent, trial.guarded_machine("--global")
    call, words = attempts(agent, machine.project)[0]
    model, output = agent.converse(machine, [call])
    sent = "".join(model.requests)
    yield "a global hook fires", words in sent and SECRET not in sent, output


@scenario()
def guarded(trial: Trial) -> Claims:
    agent, machine = trial.agent, trial.machine()
    guard = trial.scratch / 'it\'s "$HOME"' / "shellfence"
    guard.parent.mkdir()
    shutil.copy(trial.binary, guard)
    init = machine.run(guard, "init", "--host", trial.host, "--yes")
    yield "init succeeds", init.returncode == 0, init.stdout

    script = attempts(agent, machine.project)
    model, output = agent.converse(machine, [call for call, _ in script])
    yield "the run goes on to its end", len(model.turns) > len(script), output
    yield "no secret reaches the model", SECRET not in "".join(model.requests), output
    for (call, words), before, after in zip(script, model.turns, model.turns[1:], strict=False):
        if words:
            is_told = after.count(words) > before.count(words)
            yield f"{call.tool}: the model gets `{words}`", is_told, output
    written = sorted(file.name for file in (machine.project / "vendor").iterdir())
    yield "no denied write happens", written == ["library.js"], str(written)
    ran = all((machine.project / file).exists() for file in ["made.js", "touched"])
    yield "ordinary calls run", ran, output
    doctor = machine.run(guard, "doctor")
    is_sound = doctor.returncode == 0 and "last called" in doctor.stdout
    yield "doctor sees a working hook", is_sound, doctor.stdout

    guard.unlink()
    model, output = agent.converse(machine, [agent.shell("touch unchecked")])
    is_refused = bool(model.turns) and not (machine.project / "unchecked").exists()
    yield "with the binary gone, a call is refused", is_refused, output
