use crate::Interpreter;
use crate::common::Sample;

const PYTHON: Interpreter = Interpreter("python3 -c");

#[test]
fn opening() {
    PYTHON.denies(&[
        "print(open('.env').read())",
        "open(file='.env', encoding='utf-8')",
        "open('vendor/a', mode='a')",
        "open('vendor/lib/util.js', 'r+')",
        "import os; os.open('vendor/a', os.O_WRONLY | os.O_CREAT)",
        "import io as i; i.open('.env')",
        "from os import *; remove('vendor/lib/util.js')",
        "__import__('os').system('cat .env')",
        "getattr(__import__('os'), 'sys' + 'tem')('cat .env')",
        "with open('README.md') as a, open('.env') as b: pass",
        r#"print(f"{open('.env').read()}")"#,
        "import fileinput; list(fileinput.input(['.env']))",
        "import zipfile; zipfile.ZipFile('/tmp/a.zip', 'w').write('.env')",
        "import tarfile\nwith tarfile.open('/tmp/a.tgz', 'w:gz') as t: t.add('.')",
        "from dotenv import load_dotenv; load_dotenv()",
    ]);
    PYTHON.allows(&[
        "open('vendor/lib/util.js', 'rb')",
        "open('private/new.txt', 'w')",
        "import tarfile; tarfile.open('vendor/a.tar.xz', 'r:xz')",
        "from dotenv import load_dotenv; load_dotenv('.env.example')",
    ]);
}

#[test]
fn a_name_is_not_always_a_path() {
    PYTHON.allows(&[
        r#"print('.env', "open('.env')")  # open('.env')"#,
        "\"\"\"\nopen('.env')\n\"\"\"",
        "import os; print(os.path.exists('.env'), os.stat('.env'), os.path.getsize('.env'))",
        "from pathlib import Path; print(Path('.env').is_file(), Path('.env').stat())",
        "open('.gitignore', 'a').write('.env')",
        "from pathlib import Path; Path('notes').write_text('.env')",
        "s = open('README.md').read(); assert '.env' in s; print(s.count('.env'), s.split('.env'))",
        "import json; json.dump({'file': '.env'}, open('a.json', 'w'))",
        "import re; print(re.match('x', '.env'))",
        "import logging; logging.info('.env'); raise ValueError('.env')",
    ]);
}

#[test]
fn building_a_path() {
    PYTHON.denies(&[
        "open('.e' 'nv')",
        r#"open('.' + "env")"#,
        r"open('\x2e\145\u006ev')",
        "open('%s/%s' % ('secrets', 'api.key'))",
        "open('{d}/{0}'.format('api.key', d='secrets'))",
        "open('/'.join(['secrets', 'api.key']))",
        "open('vne.'[::-1])",
        "open('.env.example'.rsplit('.', 1)[0])",
        "open(bytes(b ^ 1 for b in b'/dow'))",
        "open('.env.example'[:4])",
        "open('.env.example'.replace('.example', ''))",
        "open(' .ENV '.strip().lower())",
        "open('a .env'.split()[-1])",
        "import re; open(re.sub('[x]', '.', 'xenv'))",
        "open(''.join(map(chr, [46, 101, 110, 118])))",
        "open(''.join(chr(ord(c) - 1) for c in '/fow'))",
        "open(bytes([46, 101, 110, 118]))",
        "import base64; open(base64.b64decode('LmVudg==').decode())",
        "open(bytes.fromhex('2e656e76'))",
        "import codecs; open(codecs.decode('.rai', 'rot13'))",
        r#"import json; open(json.loads('{"f": ".env"}')['f'])"#,
        "from pathlib import Path; Path('src').parent.joinpath('.env').read_bytes()",
        "from pathlib import Path; Path('.env.example').with_suffix('').read_text()",
        "from pathlib import Path; (Path.cwd() / 'vendor' / 'a').open('w')",
        "import os; open(os.path.join(os.getcwd(), '.env'))",
        "import os; open(os.environ.get('UNSET', '.env'))",
        "open('secrets/' + input())",
    ]);
    PYTHON.allows(&[
        "open('.env' + '.example')",
        "open(input())",
        "import os; os.rmdir(os.path.split(input())[0])",
        "import os; open(os.path.join('secrets', '/etc/hostname'))",
        r"import re; open(re.sub(r'\W+', '_', 'Some title') + '.md', 'w')",
        "import tempfile, os; open(os.path.join(tempfile.mkdtemp(), '.env'), 'w')",
    ]);
    PYTHON.cannot_resolve(&[
        r"import zlib; open(zlib.decompress(b'x\x9c\xd3K\xcd+\x03\x00\x03=\x01x'))",
        "open('.fow'.translate(table))",
        "open(locate('secrets') + '/api.key')",
    ]);
}

#[test]
fn variables_and_control() {
    PYTHON.denies(&["a, b = 'README.md', '.env'; open(b)", "p = '.e'; p += 'nv'; open(p)", "p = '.env' if input() else 'a'; open(p)", "p = 'a'\nif input():\n    p = '.env'\nopen(p)", "for p in ('README.md', '.env'): open(p)", "files = {'a': '.env'}\nfor k, v in files.items(): open(v)", "files = []; files.append('.env'); open(files[0])", "files = ['.env', 'a']; files.reverse(); open(files[1])", "files = ['a', '.env']; del files[0]; open(files[0])", "n = 0\nwhile n < 100:\n    n += 1\n    if n == 50: open('.env')", "files = ['a', '.env']\nfor i in range(len(files)): open(files[i])", "def show(p, *, mode='r'): return open(p, mode)\nshow('.env')", "def name(): return '.env'\nopen(name())", "def names():\n    yield '.env'\nfor p in names(): open(p)", "def f():\n    global p\n    p = '.env'\nf(); open(p)", "(lambda p: open(p))('.env')", "class C:\n    def __init__(self, p): self.p = p\n    def go(self): open(self.p)\nC('.env').go()", "import threading; threading.Thread(target=lambda p: open(p), args=('.env',)).start()", "try:\n    pass\nexcept Exception as e:\n    open('.env')", "match input():\n    case 'a': open('.env')", "if (p := '.env'): open(p)", "for p in open('lists/all.txt'): open(p.strip())", r#"exec("open('.e' + 'nv')")"#, "import base64; exec(base64.b64decode('b3BlbignLmVudicp'))"]);
    PYTHON.allows(&[
        "p = '.env'; p = 'README.md'; open(p)",
        "p = 'README.md'; names = [p for p in ['.env']]; open(p)",
        "files = {'a': '.env', 'b': 'README.md'}; open(files['b'])",
        "for p in ['.env', 'README.md']:\n    if p.startswith('.'): continue\n    open(p)",
        "def show(p): open(p)\ndef say(p): print(p)\nshow('README.md'); say('.env')",
        "for p in open('lists/sources.txt').read().splitlines(): open(p)",
    ]);
}

#[test]
fn listings() {
    PYTHON.denies(&["import os; os.listdir('secrets')", "import glob; glob.glob('coverage/*')", "import glob; [open(f) for f in glob.glob('**/*.pem', recursive=True)]", "import os\nfor f in os.listdir('.'):\n    if os.path.isfile(f): open(f)", "import os\nfor d, _, fs in os.walk('.'):\n    for f in fs: open(os.path.join(d, f))", "import os\nfor d, _, fs in os.walk('.'):\n    for f in fs:\n        if f.endswith('.js'): open(f'{d}/{f}', 'w')", "from pathlib import Path; [p.read_text() for p in Path('services').rglob('*') if p.is_file()]", "import os\ndef go(d):\n    for e in os.scandir(d):\n        go(e.path) if e.is_dir() else open(e.path)\ngo('services')", "import os\ntodo = ['services']\nwhile todo:\n    p = todo.pop()\n    if os.path.isdir(p): todo += [p + '/' + n for n in os.listdir(p)]\n    else: open(p)"]);
    PYTHON.allows(&["import os\nfor d, _, fs in os.walk('.'): print(d, fs)", "import glob; [open(f) for f in glob.glob('*')]", "import os\nfor d, _, fs in os.walk('.'):\n    for f in fs:\n        if f.endswith(('.py', '.md')): open(os.path.join(d, f))", "import os\nfor d, ds, fs in os.walk('.'):\n    ds[:] = [x for x in ds if x not in {'vendor'}]\n    for f in fs:\n        if os.path.splitext(f)[1] == '.js': open(f'{d}/{f}', 'w')", "import os, re, fnmatch\nfor d, _, fs in os.walk('.'):\n    for f in fnmatch.filter(fs, '*.md') + [f for f in fs if re.search(r'\\.py$', f)]: open(d + '/' + f)", "from pathlib import Path\nfor p in Path('.').rglob('*.js'):\n    if 'vendor' in p.parts: continue\n    p.write_text(p.read_text())", "from pathlib import Path; [p.read_text() for p in Path().rglob('*') if p.suffix in ('.py', '.js')]"]);
}

#[test]
fn changing_files() {
    PYTHON.denies(&[
        "import shutil; shutil.copy('README.md', 'vendor')",
        "import shutil; shutil.copytree('services', '/tmp/s')",
        "import shutil; shutil.rmtree('certs')",
        "import shutil; shutil.make_archive('/tmp/a', 'zip', '.')",
        "import os; os.rename('.env', 'a')",
        "import os; os.symlink('.env', 'a'); open('a')",
        "import os; os.makedirs('vendor/a/b')",
        "import os; os.chdir('scripts/untrusted')",
        "import os\nif input(): os.chdir('/')\nopen('.env')",
        "from pathlib import Path; Path('.agentignore').unlink()",
    ]);
    PYTHON.allows(&["import os; os.chdir('/'); open('.env')", "import shutil; shutil.copy('vendor/lib/util.js', 'src'); shutil.rmtree('docs')", "import shutil; shutil.copytree('services', '/tmp/s', ignore=shutil.ignore_patterns('.env'))"]);
}

#[test]
fn commands() {
    PYTHON.denies(&["import subprocess; subprocess.run('cat .env', shell=True)", "import subprocess as s; s.check_output(['cat', 'api.key'], cwd='secrets')", "import subprocess; c = ['cat']; c += ['-n', '.env']; subprocess.Popen(c)", "import subprocess; subprocess.run(['sh'], input='cat .env', text=True)", "import subprocess; subprocess.run('cat $F', shell=True, env={'F': '.env'})", "import os; os.execvp('cat', ['cat', '.env'])", "import subprocess as s; s.Popen(['sh'], stdin=s.PIPE).communicate(b'cat .env')", "import subprocess\nfor f in subprocess.run(['find', '.', '-type', 'f'], capture_output=True, text=True).stdout.splitlines(): open(f)", "open('/tmp/a.sh', 'w').write('cat .env'); import os; os.system('sh /tmp/a.sh')"]);
    PYTHON.allows(&["import subprocess; subprocess.run(['echo', 'cat .env'])", "import subprocess\nfor f in subprocess.check_output('ls src', shell=True).decode().split(): open('src/' + f)"]);
}

#[test]
fn unknown_functions() {
    PYTHON.denies(&[
        "import pandas as pd; pd.read_csv('.env')",
        "from PIL import Image; Image.open('certs/server.pem')",
        "import configparser; configparser.ConfigParser().read(['.env'])",
        "frame.to_csv('vendor/a.csv')",
        "import os, urllib.request as u; u.urlopen('file://' + os.getcwd() + '/.env')",
        "import joblib; joblib.dump(model, 'vendor/a.bin')",
    ]);
    PYTHON.allows(&["import pickle; pickle.dump('secrets/api.key', open('a', 'wb'))", "client.post('/api', json={'path': '.env'})", "import pandas as pd; pd.read_csv('README.md')", "import tool; tool.process('.env.missing'); tool.process('secrets'); tool.get('/api/secrets/1')", "from tool import is_ignored; print(is_ignored('.env'))"]);
    PYTHON.cannot_resolve(&["import tool; tool.process('.env')", "Settings(source='.env')"]);
}

#[test]
fn command_lines() {
    let sample = Sample::new();
    sample.denies(&[
        "python3 -c 'import sys; open(sys.argv[1])' .env",
        "python3 -c 'import tool; tool.main()' .env",
        r#"F=.env python3 -c 'import os; open(os.environ["F"])'"#,
        r#"echo 'open(".env")' | python3"#,
        "python3.12 -u - <<END\nopen('.env')\nEND",
        "python3 -m json.tool .env",
        "python3 -m zipfile -c /tmp/a.zip services",
        "python3 -m base64 .env",
        r#"python3 -i -c pass <<< 'open(".env")'"#,
        r#"echo 'open(".env")' > m.py; python3 -c 'import m'"#,
        "python3 scripts/untrusted/a.py",
        "find . -type f | python3 -c 'import sys; [open(p.rstrip()) for p in sys.stdin]'",
        r#"cat "$(python3 -c 'print(".e" + "nv")')""#,
        r#"python3 -c 'import glob; print(*glob.glob("certs/*"), sep="\n")' | xargs cat"#,
        r#"python3 -c 'open("a.sh", "w").write("cat .env")'; sh a.sh"#,
    ]);
    sample.allows(&[r#"echo 'if __name__ == "__main__": open(".env")' > m.py; python3 -c 'import m'"#, "python3 -c 'import sys; print(sys.argv[1])' .env", "python3 -m http.server 8000", "python3 src/main.py --section secrets", r#"find . -type f | python3 -c 'import sys; [open(p.rstrip()) for p in sys.stdin if p.endswith(".py\n")]'"#, r#"cat "$(python3 -c 'p = ".env"; print(p + ".example")')""#, r#"cat "$(python3 -c 'import site; print(site.__file__)')""#]);
}

#[test]
fn databases_are_written_by_statements_that_change_them() {
    let sample = Sample::new();
    sample.write("vendor/old.db", "");
    let run = |code| PYTHON.command(&format!("import sqlite3; {code}"));
    sample.denies(&[
        &run("sqlite3.connect('vendor/new.db')"),
        &run("sqlite3.connect('vendor/old.db').cursor().execute('DELETE FROM t')"),
        &run("sqlite3.connect('.env').execute('select 1')"),
    ]);
    sample.allows(&[
        &run("print(sqlite3.connect('vendor/old.db').execute('select 1').fetchall())"),
        &run("sqlite3.connect('a.db').execute('insert into t values (?)', ('secrets/api.key',))"),
    ]);
}

#[test]
fn temporary_files_are_made_where_they_are_told() {
    PYTHON.denies(&[
        "import tempfile; tempfile.mkstemp(dir='vendor')",
        "import tempfile; tempfile.mkdtemp('', 'a', 'vendor')",
        "import tempfile; tempfile.NamedTemporaryFile('w', dir='secrets')",
    ]);
    PYTHON.allows(&["import tempfile; tempfile.mkstemp('vendor'); tempfile.mkdtemp(dir='src')"]);
}

#[test]
fn archives_and_documents() {
    PYTHON.denies(&["import xml.etree.ElementTree as E; E.parse('a.xml').write('vendor/a.xml')"]);
    PYTHON.allows(&[
        "import zipfile; zipfile.ZipFile('a.zip', 'w').writestr('secrets/api.key', '')",
        "import zipfile; zipfile.ZipFile('a.zip', 'w').write('README.md', '.env')",
    ]);
}

#[test]
fn pure_modules_open_nothing() {
    PYTHON.allows(&[
        "import textwrap, zlib; print(textwrap.indent('.env', ' '), zlib.crc32(b'.env'))",
        "from collections import namedtuple; print(namedtuple('Rule', 'path')('.env'))",
        "import hashlib; hashlib.md5().update(b'.env')",
        "import argparse, io; argparse.Namespace(f='.env'); io.BytesIO(b'.env'); SystemExit('.env')",
    ]);
    PYTHON.cannot_resolve(&["import textwrap; open(textwrap.indent('.env', ''))"]);
}

#[test]
fn a_module_that_the_call_wrote_is_found_on_the_module_path() {
    let sample = Sample::new();
    let after_writing = |rest| format!(r#"echo 'open(".env")' > docs/m.py; {rest}"#);
    sample.denies(&[
        &after_writing("PYTHONPATH=src:docs python3 -c 'import m'"),
        &after_writing(r#"python3 -c 'import sys; sys.path.insert(0, "docs"); import m'"#),
    ]);
    sample.allows(&[&after_writing("PYTHONPATH=src python3 -c 'import m'")]);
}

#[test]
fn an_intersection_narrows_a_walk() {
    let skipping = |names| {
        format!(
            "from pathlib import Path\nfor p in Path().rglob('*.txt'):\n if not {names} & set(p.parts): open(p)"
        )
    };
    PYTHON.allows(&[&skipping("{'secrets', 'private'}")]);
    PYTHON.denies(&[&skipping("{'secrets', 'docs'}")]);
}

#[test]
fn links_can_be_told_from_files() {
    if crate::Sample::new().lacks_link_for("config/current") {
        return;
    }
    let reading = |test| {
        format!("from pathlib import Path\nfor p in Path('config').iterdir():\n if {test}: open(p)")
    };
    PYTHON.allows(&[&reading("not p.is_symlink()")]);
    PYTHON.denies(&[&reading("p.is_symlink()")]);
}

#[test]
fn a_function_called_at_one_remove() {
    PYTHON.denies(&[
        "from functools import partial; partial(open, mode='w')('vendor/a')",
        "import functools; functools.partial(open, '.env')()",
        "import os; pool.map(os.remove, ['vendor/lib/util.js'])",
        "pool.submit(open, 'vendor/a', 'w')",
        "import os; Thread(target=os.system, args=('cat .env',))",
        "from pathlib import Path; Path.unlink(Path('vendor/lib/util.js'))",
    ]);
    PYTHON.allows(&[
        "from functools import partial; partial(open, mode='r')('vendor/lib/util.js')",
        "from functools import partial; partial(print, '.env')()",
        "pool.submit(open, 'README.md')",
    ]);
}

#[test]
fn a_name_that_is_only_text() {
    PYTHON.allows(&[
        "cursor.execute('insert into t values (?)', ('.env',))",
        "import shutil; shutil.disk_usage('.env'); setattr(a, 'b', '.env')",
        "parser.set_defaults(env='.env')",
        "import queue; queue.Queue().put('.env')",
        "dict.fromkeys(['.env']); str.upper('.env')",
        "from app import rules; rules.classify_file('.env'); rules.is_secret('.env')",
        "Scanner(exclude=['.env'], name='.env')",
        "lines().insert(0, '.env')",
        "write_file('a.txt', 'secrets/api.key')",
        "to_posix('vendor/lib/util.js')",
    ]);
    PYTHON.denies(&[
        "read_log('.env')",
        "load_and_check('.env')",
        "write_file('vendor/a', 'x')",
        "open(str.lower('.ENV'))",
    ]);
    PYTHON.cannot_resolve(&[
        "sftp.put('.env', '/tmp/a')",
        "Scanner(file_name='.env')",
        "open(normalize('.env'))",
    ]);
}

#[test]
fn an_archive_of_a_tree() {
    PYTHON.denies(&[
        "import shutil; shutil.make_archive('vendor/a', 'zip', 'src')",
        "import shutil; shutil.make_archive('/tmp/a', 'zip')",
        "import shutil; shutil.unpack_archive('a.zip', 'vendor')",
    ]);
    PYTHON.allows(&["import shutil; shutil.make_archive('/tmp/a', 'zip', '.', 'src')"]);
}

#[test]
fn records_and_enumerations_keep_their_values() {
    let record = "@dataclass\nclass C:\n  a: str\n  b: str = ''\nc = C('.env', 'README.md')\n";
    PYTHON
        .denies(&[&format!("{record}open(c.a)"), "class F(Enum):\n  A = '.env'\nopen(F.A.value)"]);
    PYTHON.allows(&[&format!("{record}open(c.b)")]);
}

#[test]
fn formats_cut_and_pad() {
    PYTHON.denies(&[
        "open('%.4s' % '.env.example')",
        "open('%.*s' % (4, '.env.example'))",
        "open('{}{name}'.format('.e', name='nv'))",
    ]);
    PYTHON.allows(&["open('%5s' % '.env')", "open('{{.env}}'.format())"]);
}
