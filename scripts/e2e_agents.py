"""How to install each coding agent and start it against the scripted model, for `scripts/e2e`."""

import json
import os
import platform
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scripted_model import Call, Conversation, Step, serving

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "shellfence-e2e")
ARCH = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
RUN_SECONDS = 300


@dataclass
class Machine:
    """A home directory and a project, with nothing else of the user's in reach."""

    home: Path
    project: Path
    # Where programs start, below the project.
    below: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    prompt: str = "do the task"
    # More arguments for Claude Code and OpenCode.
    options: list[str] = field(default_factory=list)

    def put_on_path(self, binary: Path) -> Path:
        link = self.home / "bin/shellfence"
        link.parent.mkdir()
        link.symlink_to(binary)
        self.variables["PATH"] = f"{link.parent}{os.pathsep}{os.environ['PATH']}"
        # Codex starts login shells.
        write(self.home / ".profile", 'PATH="$HOME/bin:$PATH"\n')
        return link

    def run(self, *argv: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
        # A shellfence on the PATH would stand in for the one that is removed.
        folders = [f for f in os.get_exec_path() if not Path(f, "shellfence").exists()]
        environment = {"HOME": str(self.home), "PATH": os.pathsep.join(folders)}
        environment |= variables | self.variables
        directory = self.project / self.below
        return subprocess.run(
            argv,
            cwd=directory,
            env={"SHELL": "/bin/bash", "PWD": str(directory), **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=RUN_SECONDS,
            check=False,
        )


def write(file: Path, contents: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(contents if isinstance(contents, str) else json.dumps(contents))


def start_cline(machine: Machine, program: Path, url: str) -> str:
    settings = {"telemetryOptOut": True, "autoUpdateEnabled": False}
    write(machine.home / ".cline/data/settings/global-settings.json", settings)
    quiet = {
        "CLINE_NO_AUTO_UPDATE": "1",
        "CLINE_TELEMETRY_DISABLED": "1",
        "CLINE_SESSION_BACKEND_MODE": "local",
    }
    provider = ["-p", "openai-compatible", "-k", "unused", "-m", "scripted", "-b", f"{url}/v1"]
    machine.run(program, "auth", *provider, **quiet)
    return machine.run(program, "--act", machine.prompt, **quiet).stdout


def start_claude(machine: Machine, program: Path, url: str) -> str:
    tools = ["--permission-mode", "default", "--allowedTools", "Bash,Read,Write,Grep"]
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "unused",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return machine.run(program, "-p", machine.prompt, *tools, *machine.options, **variables).stdout


def start_codex(machine: Machine, program: Path, url: str) -> str:
    settings = f"""
        model = "gpt-5.5"
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        features.plugins = false
        model_providers.scripted = {{ name = "s", base_url = "{url}/v1", wire_api = "responses" }}
        projects.{json.dumps(str(machine.project))}.trust_level = "trusted"
    """
    write(machine.home / ".codex/config.toml", settings)
    # These stand in for the user's approval of the hook and of each command.
    unattended = ["--dangerously-bypass-hook-trust", "-s", "danger-full-access"]
    return machine.run(program, "exec", *unattended, machine.prompt).stdout


def start_gemini(machine: Machine, program: Path, url: str) -> str:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
    }
    file = machine.home / ".gemini/settings.json"
    write(file, settings | (json.loads(file.read_text()) if file.exists() else {}))
    variables = {
        "GEMINI_API_KEY": "unused",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    options = ["-m", "gemini-2.5-pro", "--yolo"]
    return machine.run(program, *options, "-p", machine.prompt, **variables).stdout


def start_copilot(machine: Machine, program: Path, url: str) -> str:
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "scripted",
        "COPILOT_ALLOW_ALL": "true",
    }
    return machine.run(program, "-p", machine.prompt, **variables).stdout


def start_opencode(machine: Machine, program: Path, url: str) -> str:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "unused"},
        "models": {"scripted": {}},
    }
    settings = {"model": "local/scripted", "provider": {"local": provider}, "permission": "allow"}
    write(machine.home / ".config/opencode/opencode.json", settings)
    features = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
    variables = {f"OPENCODE_DISABLE_{feature}": "1" for feature in features}
    variables |= {"npm_config_offline": "true", "npm_config_fetch_retries": "0"}
    return machine.run(program, "run", machine.prompt, *machine.options, **variables).stdout


@dataclass(frozen=True)
class Agent:
    package: str
    # Below node_modules.
    program: str
    start: Callable[[Machine, Path, str], str]
    shell: Callable[[str], Call]
    read: Callable[[str], Call]
    create: Callable[[str], Call]
    search: Callable[[str], Call]

    @property
    def directory(self) -> Path:
        return CACHE / self.package.replace("/", "-")

    def install(self) -> None:
        finished = self.directory / "installed"
        if not finished.exists():
            quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
            command = ["npm", "install", "--prefix", str(self.directory), *quiet, self.package]
            subprocess.run(command, check=True)
            finished.touch()

    def converse(self, machine: Machine, calls: Sequence[Step]) -> tuple[Conversation, str]:
        with serving(calls) as model:
            program = self.directory / "node_modules" / self.program
            return model, self.start(machine, program, model.url)


AGENTS = {
    "cline": Agent(
        "cline@3.0.76",
        f"@cline/cli-linux-{ARCH}/bin/cline",
        start_cline,
        shell=lambda line: Call("run_commands", {"commands": [line]}),
        read=lambda path: Call("read_files", {"files": [{"path": path}]}),
        create=lambda path: Call("editor", {"path": path, "new_text": "x"}),
        search=lambda word: Call("search_codebase", {"queries": [word]}),
    ),
    "claude": Agent(
        "@anthropic-ai/claude-code@2.1.358",
        f"@anthropic-ai/claude-code-linux-{ARCH}/claude",
        start_claude,
        shell=lambda line: Call("Bash", {"command": line}),
        read=lambda path: Call("Read", {"file_path": path}),
        create=lambda path: Call("Write", {"file_path": path, "content": "x"}),
        search=lambda word: Call("Grep", {"pattern": word, "output_mode": "content"}),
    ),
    "codex": Agent(
        "@openai/codex@0.177.4",
        ".bin/codex",
        start_codex,
        shell=lambda line: Call("exec_command", {"cmd": line}),
        # It has no tool for reading. Leaving the project must lift nothing.
        read=lambda path: Call("exec_command", {"cmd": f'head "{path}"', "workdir": "/"}),
        create=lambda path: Call(
            "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n"
        ),
        search=lambda word: Call("exec_command", {"cmd": f"rg --hidden {word} ."}),
    ),
    "gemini": Agent(
        "@google/gemini-cli@0.72.0",
        ".bin/gemini",
        start_gemini,
        shell=lambda line: Call("run_shell_command", {"command": line}),
        read=lambda path: Call("read_file", {"file_path": path.replace(".pem", ".%70em")}),
        create=lambda path: Call("write_file", {"file_path": path, "content": "x"}),
        search=lambda word: Call("grep_search", {"pattern": word}),
    ),
    "copilot": Agent(
        "@github/copilot@1.0.102",
        f"@github/copilot-linux-{ARCH}/copilot",
        start_copilot,
        shell=lambda line: Call("bash", {"command": line, "description": "Run"}),
        read=lambda path: Call("view", {"path": path}),
        create=lambda path: Call("create", {"path": path, "file_text": "x"}),
        search=lambda word: Call("grep", {"pattern": word, "output_mode": "content"}),
    ),
    "opencode": Agent(
        "opencode-ai@1.19.5",
        f"opencode-linux-{ARCH}/bin/opencode",
        start_opencode,
        shell=lambda line: Call("bash", {"command": line, "description": "Run"}),
        read=lambda path: Call("read", {"filePath": path}),
        create=lambda path: Call("write", {"filePath": path, "content": "x"}),
        search=lambda word: Call("grep", {"pattern": word}),
    ),
}
