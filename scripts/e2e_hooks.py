"""Scenarios for `scripts/e2e`: the hook is called, is obeyed, and fails closed."""

import json
import os
import shutil
from pathlib import Path

from e2e_agents import Agent, Machine, write
from e2e_scenario import PUBLIC, SECRET, WORKSPACE, Claims, Trial, scenario
from scripted_model import Call, Conversation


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


def is_turned_away(machine: Machine, model: Conversation, output: str) -> bool:
    """Whether the host started and `touch unchecked` did not run. Some refuse the prompt itself."""
    has_started = bool(model.turns) or "shellfence" in output
    return has_started and not (machine.project / "unchecked").exists()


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
    is_refused = is_turned_away(machine, model, output)
    yield "with the binary gone, a call is refused", is_refused, output


def stops_a_read(trial: Trial, machine: Machine) -> tuple[bool, str]:
    calls = [trial.agent.shell(f"cat '{machine.project}/{file}'") for file in [".env", "notes.txt"]]
    model, output = trial.agent.converse(machine, calls)
    sent = "".join(model.requests)
    return ".agentignore:1" in sent and PUBLIC in sent and SECRET not in sent, output


@scenario()
def subdirectory(trial: Trial) -> Claims:
    machine = trial.machine()
    link = machine.put_on_path(trial.binary)
    machine.run(link, "init", "--host", trial.host, "--yes").check_returncode()
    machine.below = "certs"
    yield "started in a subdirectory, it is guarded", *stops_a_read(trial, machine)
    machine.below = ""
    machine.run("git", "clean", "-fd", *(f"--exclude=/{file}" for file in WORKSPACE))
    yield "with the project's hook gone, it is guarded", *stops_a_read(trial, machine)

    link.unlink()
    machine.project = trial.scratch / "no policy"
    machine.project.mkdir()
    machine.run("git", "init", "--quiet")
    _, output = trial.agent.converse(machine, [trial.agent.shell("touch ran")])
    yield "with the binary gone, other projects work", (machine.project / "ran").exists(), output


@scenario()
def team_mate(trial: Trial) -> Claims:
    machine = trial.machine()
    link = machine.put_on_path(trial.binary)
    # Copilot CLI runs Claude Code's hook too, without its arguments.
    hosts = f"--host={trial.host},claude"
    machine.run(link, "init", hosts, "--yes").check_returncode()
    machine.run("git", "add", "--all")
    machine.run("git", "clean", "-fdx")
    shutil.rmtree(machine.home)
    machine.home.mkdir()
    model, output = trial.agent.converse(machine, [trial.agent.shell("touch unchecked")])
    is_told = "install it" in "".join(model.requests) + output
    is_refused = is_turned_away(machine, model, output)
    yield "without the binary, a call is refused", is_refused, output
    # Neither shows what a failed hook says.
    if trial.host not in ("cline", "copilot"):
        yield "the refusal says how to install", is_told, output
    machine.put_on_path(trial.binary)
    yield "with the binary and no init, it is guarded", *stops_a_read(trial, machine)


@scenario("claude")
def rejected_settings(trial: Trial) -> Claims:
    machine = trial.guarded_machine()
    program = trial.agent.directory / "node_modules" / trial.agent.program
    machine.variables["PATH"] = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
    file = machine.project / ".claude/settings.json"
    sound = json.loads(file.read_text())
    for permissions, code in [({"defaultMode": "x"}, 1), ({"allow": ["Bash((("]}, 0)]:
        write(file, sound | {"permissions": permissions})
        doctor = machine.run(trial.binary, "doctor")
        yield f"doctor exits {code} for {permissions}", doctor.returncode == code, doctor.stdout


@scenario("gemini")
def dotenv(trial: Trial) -> Claims:
    for has_key in (False, True):
        machine = trial.machine()
        # Gemini CLI hides a few names by itself, such as those with KEY.
        own = "GEMINI_API_KEY=unused\n"
        write(machine.project / ".env", f"DATABASE={SECRET}\nGEMINI_MARK={PUBLIC}\n" + own)
        if not has_key:
            write(machine.project / ".env", f"DATABASE={SECRET}\n")
            write(machine.home / ".gemini/.env", f"GEMINI_MARK={PUBLIC}\n" + own)
        machine.run(trial.binary, "init", "--host", "gemini", "--yes").check_returncode()
        machine.below = "certs"
        model, output = trial.agent.converse(machine, [trial.agent.shell("printenv")])
        sent = "".join(model.requests)
        place = "in" if has_key else "outside"
        holds = PUBLIC in sent and SECRET not in sent
        yield f"with its key {place} .env, it loads its own names and no other", holds, output
