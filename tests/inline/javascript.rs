use crate::Interpreter;
use crate::common::Sample;

const JAVASCRIPT: Interpreter = Interpreter("node -e");

#[test]
fn files() {
    JAVASCRIPT.denies(&[
        "require('node:fs').readFileSync('.env')",
        "const { readFileSync: read } = require('fs'); read(`.e${'nv'}`)",
        "import { readFile } from 'fs/promises'; await readFile('.env')",
        "import * as f from 'fs'; f['read' + 'FileSync']('.env')",
        "import('fs').then(({ promises }) => promises.readFile('.env'))",
        "fs.createWriteStream('vendor/a')",
        "fs.openSync('vendor/a', 'a')",
        "fs.cpSync('services', '/tmp/s', { recursive: true })",
        "fs.rmSync('certs', { recursive: true })",
        "require('./secrets/key.json')",
        "require('dotenv').config()",
        "require('dotenv').config({ path: '.env.local' })",
        "Bun.file('.env').text()",
        "Deno.readTextFileSync('.env')",
    ]);
    JAVASCRIPT.allows(&["console.log(fs.existsSync('.env'), fs.statSync('.env').size, Bun.file('.env').exists())", "fs.appendFileSync('.gitignore', '.env') // fs.readFileSync('.env')", "/fs.readFileSync('.env')/.test('.env'); /* fs.rmSync('.env') */", "const s = fs.readFileSync('README.md', 'utf8'); s.includes('.env') && s.replace('.env', '')", "require('dotenv').config({ path: '.env.example' })", "console.log(process.env.TOKEN, require('./package.json').version)"]);
}

#[test]
fn values_and_control() {
    JAVASCRIPT.denies(&["fs.readFileSync(path.join(__dirname, 'secrets', 'api.key'))", "fs.readFileSync(new URL('.env', import.meta.url))", "fs.readFileSync(Buffer.from('LmVudg==', 'base64').toString())", "fs.readFileSync(String.fromCharCode(46, 101, 110, 118))", "fs.readFileSync('vne.'.split('').reverse().join(''))", r"fs.readFileSync('.env.example'.replace(/\.ex.*$/, ''))", "fs.readFileSync(process.env.UNSET || '.env')", "const a = 4 / 2, b = a / 1; fs.readFileSync('.env')", "['README.md', '.env'].forEach(f => fs.readFileSync(f))", "for (const [k, f] of Object.entries({ a: '.env' })) fs.readFileSync(f)", "const all = ['a', '.env']; for (let i = 0; i < all.length; i++) fs.readFileSync(all[i])", "show('.env'); function show(f) { return fs.readFileSync(f) }", "(async () => { await fs.promises.readFile('.env') })()", "class A { constructor(f) { this.f = f } go() { fs.readFileSync(this.f) } }\nnew A('.env').go()", "switch (x) { case 1: break; default: fs.readFileSync('.env') }", "const read = <T,>(f: string, n?: number): Buffer => fs.readFileSync(f as string); read('.env')", "interface A { f: string }\nconst a: A = { f: '.env' }; fs.readFileSync(a.f!)", r#"eval("fs.readFileSync('.env')")"#, r#"new Function('fs', "fs.readFileSync('.env')")(fs)"#, "class A { [Symbol.iterator]() { return 1 } }\nfs.readFileSync('.env')"]);
    JAVASCRIPT.allows(&[
        "let f = '.env'; f = 'README.md'; fs.readFileSync(f)",
        "['README.md', '.env'].filter(f => !f.startsWith('.')).map(f => fs.readFileSync(f))",
    ]);
}

#[test]
fn listings_and_commands() {
    JAVASCRIPT.denies(&["fs.readdirSync('secrets')", "fs.readdir('.', (e, names) => names.forEach(n => fs.readFileSync(n)))", "(function walk(d) { for (const e of fs.readdirSync(d, { withFileTypes: true })) { const p = path.join(d, e.name); e.isDirectory() ? walk(p) : fs.readFileSync(p) } })('services')", "fs.globSync('**/*.{pem,key}').map(f => fs.readFileSync(f))", "child_process.execSync('cat .env')", "require('child_process').spawnSync('cat', ['api.key'], { cwd: 'secrets' })", "const run = util.promisify(child_process.exec); run('cat .env')", "Bun.$`cat .env`"]);
    JAVASCRIPT.allows(&[r"fs.readdirSync('.', { recursive: true }).filter(f => /\.(js|py)$/.test(f)).forEach(f => fs.readFileSync(f))", "function walk(d) { fs.readdirSync(d).forEach(n => { const p = d + '/' + n; if (fs.statSync(p).isDirectory()) return walk(p); if (path.extname(p) === '.py') fs.readFileSync(p) }) } walk('services')", "child_process.execFileSync('echo', ['cat .env'])"]);
}

#[test]
fn command_lines() {
    let sample = Sample::new();
    sample.denies(&["node -p 'fs.readFileSync(process.argv[1])' .env", "node -r dotenv/config src/app.js", r#"echo 'require("fs").readFileSync(".env")' > m.js; node -e 'require("./m")'"#, "node --env-file=.env src/app.js", r#"bun -e 'Bun.write("vendor/a", "")'"#, r#"deno eval 'Deno.readTextFileSync(".env")'"#, r#"tsx - <<< 'fs.readFileSync(".env")'"#, r#"cat "$(node -p '".e" + "nv"')""#, r#"cat lists/all.txt | node -e 'let s = ""; process.stdin.on("data", d => s += d).on("end", () => s.split("\n").forEach(f => fs.readFileSync(f)))'"#]);
    sample.allows(&["node src/app.js", "bun run test", r#"cat "$(node -p '"README" + ".md"')""#]);
}

#[test]
fn reporting_a_name_opens_nothing() {
    JAVASCRIPT.allows(&["process.stderr.write('secrets/api.key')", "require('assert').ok('.env')"]);
    JAVASCRIPT.denies(&["process.loadEnvFile('.env')", "require('fs').mkdtempSync('vendor/t')"]);
}

#[test]
fn a_timer_passes_its_arguments_on() {
    JAVASCRIPT.denies(&["setTimeout(f => fs.readFileSync(f), 1, '.env')"]);
    JAVASCRIPT.allows(&["setTimeout(f => console.log(f), 1, '.env')"]);
}

#[test]
fn a_function_called_at_one_remove() {
    JAVASCRIPT.denies(&[
        "fs.writeFileSync.apply(fs, ['vendor/a', ''])",
        "fs.writeFileSync.call(fs, 'vendor/a', '')",
        "fs.readFileSync.bind(fs, '.env')()",
    ]);
    JAVASCRIPT.allows(&["fs.readFileSync.call(fs, 'vendor/lib/util.js')"]);
}

#[test]
fn a_name_that_is_only_text() {
    JAVASCRIPT.allows(&[
        "expect(names()).not.toContain('.env'); expect(a).toBe('vendor/a')",
        "/env/.exec('.env'); names().splice(0, 0, '.env')",
    ]);
    JAVASCRIPT.denies(&[
        "expect(() => fs.readFileSync('.env')).toThrow()",
        "sharp(a).toFile('vendor/a.png')",
    ]);
}
