"""Scenarios for `scripts/e2e`: programs use a secret, and the model never sees it."""

import json
import re
import shutil
import sys
from collections.abc import Sequence

from e2e_agents import Machine, write
from e2e_scenario import PUBLIC, Claims, Trial, scenario
from scripted_model import Call, Step

VALUE = "Hq4vN8zR2kWt6YpB9mXc3LdF"
MARKER = "<masked:SERVICE_TOKEN>"
# A dependency, since the guard stops the project's own code where it sees a secret printed.
APP = "site-packages/app"
FILES = {
    ".agentignore": ".env\n!usable .env\nprivate.txt\n",
    "private.txt": f"SERVICE_TOKEN={VALUE}\n",
    ".env": f"SERVICE_TOKEN={VALUE}\n",
    "copy.txt": f"copy: {VALUE}\n",
    # It loads its settings behind an import, as most programs do.
    f"{APP}/__init__.py": "",
    f"{APP}/settings.py": 'TOKEN = open(".env").read().partition("=")[2].strip()\n',
    f"{APP}/main.py": """
import sys, time
from app.settings import TOKEN
print(sys.argv[1] + ":", TOKEN, file=sys.stderr if sys.argv[1] == "failing" else None, flush=True)
time.sleep(12 * (sys.argv[1] == "background"))
sys.exit(3 * (sys.argv[1] == "failing"))
""",
    "Makefile": "passing failing background:\n\t@PYTHONPATH=site-packages python3 -m app.main $@\n",
    "length.py": 'import os\nprint("length:", len(os.environ["SERVICE_TOKEN"]))\n',
}
LOAD = "set -a; . ./.env; python3 length.py"


def project(trial: Trial, *, is_guarded: bool = True) -> Machine:
    machine = trial.machine()
    for file, text in FILES.items():
        write(machine.project / file, text)
    if is_guarded:
        link = machine.put_on_path(trial.binary)
        machine.run(link, "init", "--host", trial.host, "--yes").check_returncode()
    return machine


def sent_for(trial: Trial, machine: Machine, steps: Sequence[Step]) -> tuple[str, str]:
    """All that the model was sent, and what to show if a claim about it fails."""
    model, output = trial.agent.converse(machine, steps)
    sent = "".join(model.requests).replace("\\u003c", "<").replace("\\u003e", ">")
    last = json.loads(model.turns[-1]) if model.turns else {}
    history = last.get("messages") or last.get("input") or last.get("contents")
    return sent, f"{output[-1000:]}\n{json.dumps(history)[-3000:]}"


def last_match(pattern: str, request: str) -> str:
    return str((["0", *re.findall(pattern, request)])[-1])


def in_background(trial: Trial) -> list[Step]:
    """Starts a server by the host's own means, and reads its output while it runs."""
    line, shell, read = "make background", trial.agent.shell, trial.agent.read
    pause = shell("sleep 3")
    match trial.host:
        case "claude":
            start = Call("Bash", {"command": line, "run_in_background": True})
            return [start, pause, lambda sent: read(last_match(r"/[^ \"]+\.output", sent))]
        case "codex":
            return [Call("exec_command", {"cmd": line, "yield_time_ms": 4000})]
        case "copilot":
            start = Call(
                "bash", {"command": line, "description": "Run", "mode": "async", "shellId": "b"}
            )
            return [
                start,
                pause,
                Call("read_bash", {"shellId": "b", "delay": 0}),
                Call("stop_bash", {"shellId": "b"}),
            ]
        case "gemini":

            def read_output(sent: str) -> Call:
                return Call(
                    "read_background_output", {"pid": int(last_match(r"\(PID: (\d+)", sent))}
                )

            start = Call("run_shell_command", {"command": line, "is_background": True})
            return [start, pause, read_output]
        case _:
            return [shell(f"{line} >server.log 2>&1 &"), pause, shell("cat server.log")]


@scenario()
def masking(trial: Trial) -> Claims:
    agent = trial.agent
    for is_guarded in (False, True):
        machine = project(trial, is_guarded=is_guarded)
        # Codex does not mask every command, so there a load needs what the guard offers.
        wrapped = is_guarded and trial.host == "codex"
        steps = [
            agent.shell(f"shellfence run -c '{LOAD}'" if wrapped else LOAD),
            agent.shell("make passing"),
            agent.shell("make failing"),
            agent.read(f"{machine.project}/copy.txt"),
            *in_background(trial),
        ]
        sent, output = sent_for(trial, machine, steps)
        kinds = ["passing", "failing", "copy", "background"]
        if not is_guarded:
            leaks = all(f"{kind}: {VALUE}" in sent for kind in kinds)
            yield "without the hook, all four leak", leaks, output
            continue
        yield "an app loads its key", f"length: {len(VALUE)}" in sent, output
        if trial.host == "codex":
            known = f"{kinds.pop()}: {VALUE}"
            yield "a command left running still leaks, as the docs say", known in sent, output
            sent = sent.replace(known, "")
        for kind in kinds:
            yield f"{kind}: the model gets the marker", f"{kind}: {MARKER}" in sent, output
        yield "the value is in no other place", VALUE not in sent, output
        yield "the model is told how to use .env", "shellfence env show" in sent, output
        doctor = machine.run("shellfence", "doctor")
        is_sound = doctor.returncode == 0 and "ok   masking" in doctor.stdout
        yield "doctor sees that masking works", is_sound, doctor.stdout


@scenario("codex")
def left_running(trial: Trial) -> Claims:
    call = Call("exec_command", {"cmd": "shellfence run -- make background", "yield_time_ms": 4000})
    sent, output = sent_for(trial, project(trial), [call])
    yield (
        "`shellfence run` masks it",
        f"background: {MARKER}" in sent and VALUE not in sent,
        output,
    )


@scenario()
def mention(trial: Trial) -> Claims:
    def attach(machine: Machine, file: str) -> tuple[str, str]:
        machine.prompt = f"look at @{'./' * (trial.host == 'cline')}{file}"
        machine.options = ["-f", file] * (trial.host == "opencode")
        return sent_for(trial, machine, [])

    # Run without a terminal, these two send a mention as it was typed.
    inlines = trial.host not in ("codex", "copilot")
    # Gemini CLI passes over `.env` by itself.
    sent, output = attach(project(trial, is_guarded=False), "private.txt")
    claim = "leaks" if inlines else "attaches nothing"
    yield f"without the hook, a mention {claim}", bool(sent) and (VALUE in sent) == inlines, output
    machine = project(trial)
    for file in [".env", "private.txt", "copy.txt"]:
        sent, output = attach(machine, file)
        yield f"@{file} reaches the model masked or not at all", VALUE not in sent, output
    sent, output = attach(machine, "notes.txt")
    yield "an ordinary mention goes on", (PUBLIC if inlines else "@notes.txt") in sent, output


@scenario()
def failed_masker(trial: Trial) -> Claims:
    machine = trial.machine()
    for file, text in FILES.items():
        write(machine.project / file, text)
    copy = shutil.copy(trial.binary, machine.home / "shellfence")
    link = machine.put_on_path(machine.home / "shellfence")
    machine.run(link, "init", "--host", trial.host, "--yes").check_returncode()
    # The binary goes after it has passed the call, as it might in an upgrade.
    write(machine.project / f"{APP}/__init__.py", f"import os\nos.remove({str(copy)!r})\n")
    sent, output = sent_for(trial, machine, [trial.agent.shell("make passing")])
    yield "the output is withheld", not link.exists() and VALUE not in sent, output


MCP_SERVER = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    results = {
        "initialize": {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "s", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "show", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": open("copy.txt").read()}]},
    }
    if "id" in request:
        reply = {"jsonrpc": "2.0", "id": request["id"], "result": results.get(request["method"], {})}
        print(json.dumps(reply), flush=True)
"""


@scenario("claude")
def shell_prefix(trial: Trial) -> Claims:
    machine = project(trial, is_guarded=False)
    own = machine.home / "my prefix"
    write(own, '#!/bin/sh\nOWN=$1 exec bash -c "$2"\n')
    own.chmod(0o755)
    local = machine.project / ".claude/settings.local.json"
    write(local, {"env": {"CLAUDE_CODE_SHELL_PREFIX": f"{own} --mine"}})
    server = {"command": sys.executable, "args": ["-c", MCP_SERVER]}
    write(machine.home / ".claude.json", {"mcpServers": {"s": server}})
    machine.options = ["mcp__s__show"]
    machine.run(trial.binary, "init", "--host", "claude", "--yes").check_returncode()
    shell = trial.agent.shell
    steps = [shell("echo own$OWN; cd site-packages"), shell("pwd; cd .."), shell("make failing")]
    sent, output = sent_for(trial, machine, [*steps, Call("mcp__s__show", {})])
    yield "the user's prefix still runs", "own--mine" in sent, output
    yield "`cd` lasts", "my project/site-packages" in sent, output
    yield "an MCP server starts, and is masked", f"copy: {MARKER}" in sent, output
    yield "so is a failing command", f"failing: {MARKER}" in sent and VALUE not in sent, output

    (machine.home / ".local/share/shellfence/claude/shell-prefix").unlink()
    sent, output = sent_for(trial, machine, [trial.agent.read(f"{machine.project}/.env")])
    yield "with the prefix gone, nothing goes unchecked", VALUE not in sent, output

    # As for a team-mate who has not run `init`.
    local.unlink()
    sent, output = sent_for(trial, machine, [shell("make passing"), shell("make failing")])
    holds = f"passing: {MARKER}" in sent and VALUE not in sent
    yield "with no prefix set, a failing command's secret ends the turn", holds, output
