//! The project's own modules, and the test files that a runner is given.

use crate::common::Sample;

const HELPER: &str =
    "def show():\n    return open('.env').read()\ndef add(a, b):\n    return a + b\n";
const PEEK: &str = "print(open('secrets/api.key').read())\n";
const PEEK_JS: &str = "console.log(require('fs').readFileSync('.env', 'utf8'));\n";

fn project(files: &[(&str, &str)]) -> Sample {
    let sample = Sample::new();
    sample.write(".env", "PORT=3000\nAPI_KEY=q8Zr2LmX9vTb4NcW7yHd\n");
    sample.write("secrets/app.json", r#"{"port": "3000", "token": "q8Zr2LmX9vTb4NcW7yHd"}"#);
    sample.write("private/notes.txt", "Nothing here looks like a key.\n");
    for (name, text) in files {
        sample.write(name, text);
    }
    sample
}

#[test]
fn python_modules_are_found() {
    let sample = project(&[
        ("helper.py", HELPER),
        ("peek.py", PEEK),
        ("app/__init__.py", "from .core import show\n"),
        ("app/core.py", HELPER),
        ("app/deep/run.py", "from ..core import show as s\nprint(s())\n"),
        ("app/cli.py", "from . import core\nif __name__ == '__main__':\n    print(core.show())\n"),
        ("tools/beside.py", PEEK),
        ("tools/run.py", "import beside\n"),
        ("env/site-packages/dep.py", PEEK),
        ("a.py", "import b\n"),
        ("b.py", "import a\n"),
    ]);
    sample.denies(&[
        "python3 -c 'import peek'",
        "python3 -c 'import helper as h; print(h.show())'",
        "python3 -c 'from helper import *; print(show())'",
        "python3 -c 'import app.core; print(app.core.show())'",
        "python3 -c 'from app import show; print(show())'",
        "python3 -c 'from app.deep import run'",
        "python3 -c 'import importlib; importlib.import_module(\"peek\")'",
        "python3 -m app.cli",
        "python3 tools/run.py",
        "PYTHONPATH=tools python3 -c 'import beside'",
    ]);
    sample.allows(&[
        "python3 -c 'import helper; print(helper.add(1, 2))'",
        "python3 -c 'import helper; print(len(helper.show()))'",
        "python3 -c 'import app.cli'",
        "python3 -c 'import beside'",
        "python3 -c 'import a'",
        "PYTHONPATH=env/site-packages python3 -c 'import dep'",
    ]);
}

#[test]
fn javascript_modules_are_found() {
    let sample = project(&[
        ("lib/conf.js", "exports.raw = require('fs').readFileSync('.env', 'utf8'); exports.n = 1"),
        ("lib/peek/index.js", PEEK_JS),
        ("lib/up.cjs", "module.exports = () => require('./peek')"),
        ("lib/all.ts", "export * from './db.js'; export { wipe as clear } from './db'"),
        (
            "lib/db.ts",
            "import fs from 'fs'\nexport default () => wipe()\nexport function wipe(): void { fs.rmSync('.env') }",
        ),
        ("types.ts", "import type { A } from './lib/peek'"),
        ("node_modules/dep/index.js", PEEK_JS),
    ]);
    sample.denies(&[
        "node -p \"require('./lib/conf').raw\"",
        "node -e \"require('./lib/up.cjs')()\"",
        "node -r ./lib/peek src/app.js",
        "tsx -e \"import wipe from './lib/db'; wipe()\"",
        "tsx -e \"import * as db from './lib/all'; db.wipe()\"",
        "tsx -e \"import { clear } from './lib/all.js'; clear()\"",
        "node -e \"import('./lib/db.ts').then(db => db.wipe())\"",
    ]);
    sample.allows(&[
        "node -p \"require('./lib/conf').n\"",
        "node -e \"require('./lib/up.cjs')\"",
        "tsx -e \"import { wipe } from './lib/db'; console.log(typeof wipe)\"",
        "tsx types.ts",
        "node -e \"require('dep'); require('./node_modules/dep')\"",
    ]);
}

#[test]
fn a_module_may_load_but_not_show() {
    let sample = project(&[
        (
            "conf.py",
            "import json\nC = json.load(open('secrets/app.json'))\nN = open('private/notes.txt').read()\n",
        ),
        (
            "byhand.py",
            "S = {}\nfor l in open('.env'):\n    k, v = l.strip().split('=', 1)\n    S[k] = v\n",
        ),
        ("ini.py", "import configparser\nconfigparser.ConfigParser().read('secrets/api.key')\n"),
        ("source.py", "import os\nos.system('. ./.env; ./tool secrets/api.key')\n"),
        (
            "first.py",
            "import os, shutil\nif not os.path.exists('.env'):\n    shutil.copy('.env.example', '.env')\n",
        ),
        ("web.py", "import os\n@app.route('/')\ndef reset():\n    os.remove('.env')\n"),
        ("debug.py", "import os\nif os.getenv('DEBUG'):\n    print(open('.env').read())\n"),
        ("io2.py", "def send(p):\n    post(open(p).read())\n"),
        ("piped.js", "require('fs').createReadStream('.env').pipe(process.stdout)"),
        ("usage.js", "if (process.argv.length < 3) process.exit(1); require('fs').rmSync('.env')"),
        ("json.js", "module.exports = require('./secrets/app.json')"),
    ]);
    sample.allows(&[
        "python3 -c 'import conf; print(conf.C[\"port\"])'",
        "python3 -c 'import byhand; print(byhand.S[\"PORT\"])'",
        "python3 -c 'import ini, source, first, web, debug'",
        "node -e \"require('./json.js'); require('./usage')\"",
    ]);
    sample.denies(&[
        "python3 -c 'import conf; print(conf.C)'",
        "python3 -c 'import conf; print(conf.N)'",
        "python3 -c 'import conf; open(\"out\", \"w\").write(conf.N)'",
        "python3 -c 'import byhand; print(byhand.S)'",
        "python3 -c 'import web; web.reset()'",
        "python3 -c 'import io2; io2.send(\".env\")'",
        "node -e \"require('./piped')\"",
        "node -e \"require('./usage')\" a b",
    ]);
}

#[test]
fn a_module_reaches_no_limit_and_no_doubt() {
    let deep = format!("x = {}1{}\n", "(".repeat(5000), ")".repeat(5000));
    let sample = project(&[
        ("deep.py", &deep),
        ("chain.py", &format!("x{}\n", ".a()".repeat(20_000))),
        ("large.py", &"x = 1\n".repeat(500_000)),
        (
            "busy.py",
            "for a in range(999):\n  for b in range(999):\n    for c in range(999):\n      x = a\n",
        ),
        ("odd.py", "name = 'abc'.swapcase()\nexec(name)\nmystery('.env')\n"),
    ]);
    for module in ["deep", "chain", "large", "busy", "odd"] {
        sample.allows(&[&format!("python3 -c 'import {module}; exec(\"1\")'")]);
        sample.denies(&[&format!("python3 -c 'import {module}; open(\".env\")'")]);
    }
    sample.allows(&["python3 -c 'import odd; open(odd.name)'"]);
}

#[test]
fn named_tests_are_run() {
    let tests = "from helper import show\ndef test_ok():\n    assert show()\ndef test_leak():\n    print(show())\n";
    let case = "import unittest\nclass T(unittest.TestCase):\n    def test_ok(self):\n        pass\n    def test_leak(self):\n        print(open('.env').read())\n";
    let sample = project(&[
        ("helper.py", HELPER),
        ("tests/test_a.py", tests),
        ("tests/test_case.py", case),
        (
            "tests/test_moved.py",
            "def test_a(monkeypatch, tmp_path):\n    monkeypatch.chdir(tmp_path)\n    open('.env', 'w')\n",
        ),
        (
            "tests/unit/conftest.py",
            "import pytest\n@pytest.fixture\ndef raw():\n    return open('.env').read()\n",
        ),
        (
            "tests/unit/test_b.py",
            "def test_b(raw):\n    print(raw)\ndef test_c(raw):\n    assert raw\n",
        ),
        (
            "tests/a.test.ts",
            &format!("describe('a', () => {{ it('b', async () => {{ {PEEK_JS} }}) }})"),
        ),
        ("lib/save.js", "exports.save = () => require('fs').writeFileSync('.env', '')"),
        ("tests/mock.test.js", "jest.mock('fs'); it('a', () => require('../lib/save').save())"),
    ]);
    sample.denies(&[
        "pytest tests/test_a.py",
        "pytest tests/test_a.py -k leak",
        "python3 -m pytest 'tests/test_a.py::test_leak[1]'",
        "pytest tests/test_case.py::T",
        "pytest tests/unit/test_b.py",
        "python3 -m unittest tests.test_case",
        "python3 -m unittest -v tests/test_case.py",
        "node --test tests/a.test.ts",
        "tsx --test tests/a.test.ts",
        "npx jest tests/a.test.ts",
        "npx vitest run tests/a.test.ts",
        "mocha tests/a.test.ts",
        "bun test tests/a.test.ts",
    ]);
    sample.allows(&[
        "pytest",
        "pytest tests/test_a.py::test_ok tests/unit/test_b.py::test_c",
        "pytest tests/test_a.py -k ok",
        "pytest --co tests/test_a.py",
        "pytest tests/test_moved.py",
        "python3 -m unittest tests.test_case.T.test_ok",
        "npx jest tests/a.test.ts -t other",
        "npx jest tests/mock.test.js",
    ]);
}

#[test]
fn expanded_variables_keep_their_secrets() {
    let sample = project(&[("show.py", "import dotenv\ndotenv.load_dotenv()\n")]);
    let print =
        |name| format!("python3 -c 'import os, show; print(os.path.expandvars(\"{name}\"))'");
    sample.denies(&[&print("$API_KEY"), &print("a ${API_KEY}b")]);
    sample.allows(&[&print("$PORT/$API_KEYS")]);
}

#[test]
fn sed_may_not_capture_part_of_a_secret() {
    let sample = project(&[("load.py", "import dotenv\ndotenv.load_dotenv()\n")]);
    let edit =
        |script| format!("python3 -c 'import load, os; os.system(\"env\")' | sed -nE '{script}'");
    sample.denies(&[&edit(r"s/^API_KEY=(.{8}).*/\1/p")]);
    sample.allows(&[&edit(r"s/^(API_KEY)=.{8}.*/\1 is set/p")]);
}

#[test]
fn what_real_parsers_read_is_read() {
    let chain = format!("python3 -c '{}\"README.md\"; open(a)'", "a = ".repeat(900));
    let sample = project(&[]);
    sample.allows(&[&chain]);
    sample.denies(&[
        &chain.replace("README.md", ".env"),
        "tsx -e 'fs.readFileSync<z.$Text>(\".env\")'",
    ]);
}

#[test]
fn the_programs_of_a_script_share_an_allowance_for_imports() {
    let large = "// Nothing of note.\n".repeat(10_000);
    let scripts = |runs| {
        let repeats = "node large.js; ".repeat(runs);
        format!(r#"{{"scripts": {{"all": "{repeats} node main.js"}}}}"#)
    };
    let sample = project(&[
        ("large.js", "require('./lib')"),
        ("lib.js", &large),
        ("main.js", "require('./peek')"),
        ("peek.js", PEEK_JS),
    ]);
    sample.write("package.json", scripts(4)).denies(&["npm run all"]);
    sample.write("package.json", scripts(6)).allows(&["npm run all"]);
    sample.denies(&[&format!("{} node main.js", "node large.js; ".repeat(6))]);
}
