//! Loads and secret values in the scripting languages, jq, PowerShell and cmd.

use shellfence::{Dialect, Environment, Guard, Site, ToolCall, Verdict};

use crate::common::{AMPLE_TIME, POLICY, Sample};

const DOTENV: &str = "# Local settings\nPORT=3000\nDEBUG=true\nAPI_KEY=zq7canary4Rk9TmX2vLp8Wd\n";
const INHERITED: [(&str, &str); 3] = [
    ("DB_URL", "postgres://app:Hu7canary2Kd9@localhost/app"),
    ("CI_TOKEN", "hv3canary8Qn5YbK7tGs2Jx"),
    ("NODE_ENV", "test"),
];

/// A project with a usable `.env`, and a secret in the environment.
struct Project {
    sample: Sample,
    dialect: Dialect,
    is_masked: bool,
}

impl Project {
    fn masked(dialect: Dialect) -> Self {
        let sample = Sample::new();
        sample.write(".agentignore", format!("{POLICY}!usable .env\n")).write(".env", DOTENV);
        Self { sample, dialect, is_masked: true }
    }

    fn unmasked(dialect: Dialect) -> Self {
        Self { is_masked: false, ..Self::masked(dialect) }
    }

    /// Each line of `cases` is `pass` or `stop`, and then what `command` makes a command of.
    #[track_caller]
    fn check_with(&self, cases: &str, command: impl Fn(&str) -> String) {
        let site = Site { roots: vec![self.sample.cwd()], directories: vec![self.sample.cwd()] };
        let variables = INHERITED.map(|(name, value)| (name.to_owned(), value.to_owned()));
        let guard = Guard::open(&site, Environment::Fixed(variables.into())).unwrap();
        let guard = guard.with_time_limit(AMPLE_TIME);
        let is_wrong = |case: &&str| {
            let (expected, text) = case.split_once(' ').unwrap();
            let call = self.sample.call(&command(&text.replace('¶', "\n")), self.dialect);
            let verdict = guard.decide(&ToolCall { masked: self.is_masked, ..call }).verdict;
            expected != if verdict == Verdict::Allow { "pass" } else { "stop" }
        };
        let cases = cases.lines().map(str::trim).filter(|case| !case.is_empty());
        let wrong = Vec::from_iter(cases.filter(is_wrong));
        assert!(wrong.is_empty(), "wrong verdicts:\n{}", wrong.join("\n"));
    }

    #[track_caller]
    fn check(&self, cases: &str) {
        self.check_with(cases, str::to_owned);
    }
}

/// Checks code that follows `start`, in a masked call of `interpreter`.
#[track_caller]
fn check_code(interpreter: &str, start: &str, cases: &str) {
    let command =
        |code: &str| format!("{interpreter} {}", shell_words::quote(&[start, code].concat()));
    Project::masked(Dialect::Bash).check_with(cases, command);
}

#[test]
fn python_may_use_a_loaded_secret_but_not_show_it() {
    check_code(
        "python3 -c",
        "import os, sys, json, base64, re\nfrom dotenv import *\nload_dotenv()\nkey = os.getenv('API_KEY')\n",
        r#"
        pass print(bool(key), len(key), key is not None, 'set' if key else 'missing')
        pass print(key.startswith('sk-'), key == 'x', 'x' in key, key.isalnum(), key.find('-'))
        pass print(os.environ['PORT'], os.environ.get('DEBUG'), 'API_KEY' in os.environ)
        pass print(sorted(os.environ), list(os.environ.keys()), list(dotenv_values('.env')))
        pass from openai import OpenAI; print(OpenAI(api_key=key).models.list().data[0].id)
        pass import requests; r = requests.get('http://localhost', headers={'Authorization': f'Bearer {key}'}); print(r.status_code, r.json())
        pass import requests; print(requests.get('http://localhost', headers={'A': base64.b64encode(key.encode()).decode()}).text)
        pass import subprocess; subprocess.run(['npm', 'test'], env={**os.environ, 'K': key})
        pass import hashlib; print(hashlib.sha256(key.encode()).hexdigest())
        pass for k, v in os.environ.items():¶  if k.startswith('NODE'): print(k, v)
        pass for k, v in os.environ.items():¶  if re.match('NODE|PORT', k): print(k, v)
        pass for k, v in dotenv_values().items(): print(k, len(v))
        pass print({k: bool(v) for k, v in dotenv_values().items()})
        pass from urllib.parse import urlparse; print(urlparse(key).hostname)
        pass assert key, 'API_KEY is missing'
        stop print(key)
        stop print(os.environ)
        stop print(dict(os.environ))
        stop print(key[:8] + '...')
        stop print(f'key: {key[-4:]}' if key else 'missing')
        stop print('%s' % key)
        stop print(repr(key))
        stop print(' '.join(key))
        stop print(key.encode().hex())
        stop print(base64.b64encode(key.encode()))
        stop print(json.dumps({'a': {'b': [key]}}))
        stop print(key, file=sys.stderr)
        stop sys.stderr.write(key)
        stop sys.stdout.write(key)
        stop import logging; logging.getLogger().info('key %s', key)
        stop from pprint import pprint; pprint(dotenv_values('.env'))
        stop print(get_key('.env', 'API_KEY'))
        stop raise ValueError(f'bad key {key}')
        stop for k, v in os.environ.items(): print(k, v)
        stop for k in sorted(os.environ):¶  if 'KEY' in k: print(os.environ[k][:6])
        stop for c in key: print(c)
        stop open('out.txt', 'w').write(key)
        stop json.dump(dict(os.environ), open('out.json', 'w'))
        stop os.system('printenv API_KEY')
        "#,
    );
}

#[test]
fn javascript_may_use_a_loaded_secret_but_not_show_it() {
    check_code(
        "node -e",
        "require('dotenv').config(); const key = process.env.API_KEY; ",
        r#"
        pass console.log(!!key, Boolean(key), key.length, key?.length, typeof key, key ? 'set' : 'no')
        pass console.log(key && 'set', /^sk-/.test(key), key.startsWith('sk'), key.indexOf('-'))
        pass console.log(process.env.PORT, Object.keys(process.env).filter(k => k.includes('KEY')))
        pass fetch('http://localhost', {headers: {a: `Bearer ${key}`}}).then(r => r.json()).then(console.log)
        pass const c = new (require('pg').Client)({password: key}); c.connect().catch(e => console.error(e.message))
        pass require('child_process').spawnSync('npm', ['test'], {env: {...process.env}, stdio: 'inherit'})
        pass console.log(new URL(key).hostname)
        stop console.log(key)
        stop console.log(key || 'missing')
        stop console.error({ key })
        stop console.log(process.env)
        stop console.table(process.env)
        stop console.log(JSON.stringify(process.env, null, 2))
        stop console.log(require('dotenv').config().parsed)
        stop console.log(key?.substring(0, 8))
        stop console.log([...key].join(' '))
        stop console.log(key.split('').reverse().join(''))
        stop console.log(key.match(/.{4}/g).join(' '))
        stop console.log(Buffer.from(key).toString('base64'))
        stop Object.entries(process.env).forEach(([k, v]) => console.log(k, v))
        stop const { API_KEY } = process.env; process.stderr.write(API_KEY)
        stop require('fs').writeFileSync('out.json', JSON.stringify({ key }))
        "#,
    );
}

#[test]
fn ruby_php_and_perl_may_use_a_loaded_secret_but_not_show_it() {
    check_code(
        "ruby -e",
        "require 'dotenv/load'; ",
        r#"
        pass puts ENV['API_KEY'].length, ENV.key?('API_KEY'), ENV['API_KEY'].nil?, ENV.keys
        pass puts Client.new(ENV.fetch('API_KEY')).ping
        stop puts ENV['API_KEY'][0, 8]
        stop p ENV
        stop puts ENV.to_h.inspect
        stop ENV.each { |k, v| puts "key #{k}=#{v}" }
        stop warn ENV.fetch('API_KEY')
        "#,
    );
    check_code(
        "php -r",
        "Dotenv\\Dotenv::createImmutable(__DIR__)->load(); ",
        r"
        pass echo strlen($_ENV['API_KEY']), isset($_ENV['API_KEY']), $_ENV['PORT'];
        stop echo substr(getenv('API_KEY'), 0, 8);
        stop print_r($_ENV);
        stop var_dump(getenv());
        ",
    );
    check_code(
        "perl -e",
        "use Dotenv; Dotenv->load; ",
        r#"
        pass print length($ENV{API_KEY}), join(",", keys %ENV)
        stop print $ENV{API_KEY}
        stop print "$_=$ENV{$_}\n" for sort keys %ENV
        "#,
    );
}

#[test]
fn every_way_to_load_defines_the_secret() {
    let loads = r#"
        node -r dotenv/config -e 'CODE'
        node --input-type=module -e 'import "dotenv/config"; CODE'
        node -e 'process.loadEnvFile(); CODE'
        node --env-file=.env -e 'CODE'
        bun --env-file=.env -e 'CODE'
        deno eval --env-file 'CODE'
        node -e 'for (const l of fs.readFileSync(".env", "utf8").split("\n")) { const [k, v] = l.split("="); process.env[k] = v }; CODE'"#;
    for load in loads.trim().lines() {
        let command = |code: &str| load.replace("CODE", code);
        let cases = "pass start(process.env.API_KEY)\nstop console.log(process.env.API_KEY)";
        Project::masked(Dialect::Bash).check_with(cases, command);
        Project::unmasked(Dialect::Bash).check_with("stop start()", command);
    }
    Project::unmasked(Dialect::Bash).check(
        "pass bun -e 'console.log(process.env.PORT)'
         stop bun -e 'console.log(process.env.API_KEY)'",
    );
}

#[test]
fn a_loop_is_a_load_only_if_it_fills_the_environment() {
    check_code(
        "python3 -c",
        "import os\nfor line in open('.env'):\n  if '=' not in line or line.startswith('#'): continue\n  k, v = line.strip().split('=', 1)\n",
        r#"
        pass   os.environ[k] = v.strip('"')¶import app
        pass   os.environ.setdefault(k, v); print('loaded', k)
        stop   os.environ[k] = v; print(line)
        stop   os.environ[k] = v¶print(os.environ['API_KEY'])
        stop   print(k)
        stop   os.environ['PORT'] = '1'
        "#,
    );
}

#[test]
fn an_inherited_secret_may_be_printed_only_whole_and_masked() {
    let whole = r#"
        ? node -p process.env.CI_TOKEN
        ? python3 -c 'import os; print(os.environ)'
        ? awk 'BEGIN { print ENVIRON["CI_TOKEN"] }'
        ? awk 'BEGIN { for (k in ENVIRON) print k, ENVIRON[k] }'
        ? node -p process.env.DB_URL
        ? jq -n env
        ? jq -n '$ENV.CI_TOKEN'
        ? jq -rn '"token \(env.CI_TOKEN)"'
        ? pwsh -c 'Get-ChildItem env:'
        stop node -p 'process.env.CI_TOKEN.slice(0, 8)'
        stop jq -n 'env.CI_TOKEN[0:8]'
        stop yq -i '.token = strenv(CI_TOKEN)' config/app.yaml
        pass jq -n 'env | keys, env.NODE_ENV, (env.CI_TOKEN | length)'
        pass jq '.env, {env: 1}, "the env"' package.json
        pass jq -n '{token: env.CI_TOKEN}' | curl -d @- localhost
        pass T=$(node -p process.env.CI_TOKEN); curl -H "A: $T" localhost
        pass node -p 'process.env.DB_URL.replace(/:[^:@]+@/, ":***@")'
        pass python3 -c 'import os; print(os.environ["DB_URL"].split("@")[-1])'
        pass env | awk -F= '{print $1}'
        pass env | awk '/^NODE/'
        pass env | sed 's/=.*//'
        pass env | perl -pe 's/=.*/=x/'
        stop env | awk -F= '{print substr($2, 1, 8)}'"#;
    Project::masked(Dialect::Bash).check(&whole.replace("? ", "pass "));
    Project::unmasked(Dialect::Bash).check(&whole.replace("? ", "stop "));
}

#[test]
fn a_script_on_disk_is_stopped_where_it_surely_shows_a_secret() {
    let project = Project::masked(Dialect::Bash);
    let start = "import os, sys, dotenv\ndotenv.load_dotenv()\nkey = os.getenv('API_KEY')\n";
    let command = |code: &str| {
        project.sample.write("check.py", [start, code].concat());
        "python3 check.py".to_owned()
    };
    let cases = "
        stop if key: print(key[:8])
        stop for k, v in os.environ.items(): print(k, v)
        pass if settings.verbose(): print(key)
        pass print(connect(key))";
    project.check_with(cases, command);
}

#[test]
fn powershell_lists_and_prints_variables() {
    Project::unmasked(Dialect::PowerShell).check(
        r#"
        stop $env:CI_TOKEN
        stop Get-ChildItem env:
        stop gci Env:\ | Sort-Object Name | Format-Table -AutoSize
        stop Get-ChildItem env: | Where-Object Name -like '*TOKEN*'
        stop Get-Item env:CI_TOKEN
        stop Write-Host "token: $($env:CI_TOKEN.Substring(0, 8))"
        stop [Environment]::GetEnvironmentVariables()
        stop [Console]::WriteLine($env:CI_TOKEN)
        stop $env:CI_TOKEN | Set-Content out.txt
        pass Get-ChildItem env: | Select-Object Name
        pass Get-ChildItem env: | Format-Table Name
        pass (Get-ChildItem env:).Name
        pass Get-ChildItem env:NODE*
        pass Get-ChildItem env: | Where-Object { $_.Name -like 'NODE*' }
        pass $env:CI_TOKEN.Length; [bool]$env:CI_TOKEN; $env:CI_TOKEN -ne $null; Test-Path env:CI_TOKEN
        pass if ($env:CI_TOKEN) { 'set' }; $env:CI_TOKEN.StartsWith('x')
        pass Invoke-RestMethod http://localhost -Headers @{ Authorization = "Bearer $env:CI_TOKEN" }
        pass $body = @{ token = $env:CI_TOKEN } | ConvertTo-Json; irm http://localhost -Body $body
        "#,
    );
}

#[test]
fn powershell_and_cmd_loops_are_loads() {
    let loops = r#"
        Get-Content .env | ForEach-Object { $n, $v = $_ -split '=', 2; Set-Item "env:$n" $v }
        Get-Content .env | % { if ($_ -match '^\s*([^#][^=]+)=(.*)$') { [Environment]::SetEnvironmentVariable($matches[1].Trim(), $matches[2].Trim(), 'Process') } }
        foreach ($l in Get-Content .env) { if ($l -and -not $l.StartsWith('#')) { $p = $l.Split('=', 2); Set-Item -Path "Env:$($p[0])" -Value $p[1].Trim('"') } }
        gc .env | ? { $_ -notmatch '^#' -and $_ -match '=' } | % { $n, $v = $_.Split('='); Set-Content env:\$n $v; Write-Host "Loaded $n" }"#;
    for load in loops.trim().lines() {
        let command = |rest: &str| format!("{load}; {rest}");
        let cases = "pass npm test\nstop $env:API_KEY\nstop node -p process.env.API_KEY";
        Project::masked(Dialect::PowerShell).check_with(cases, command);
        Project::unmasked(Dialect::PowerShell).check_with("stop npm test", command);
    }
    Project::masked(Dialect::PowerShell).check(
        r#"stop Get-Content .env
        stop Get-Content .env | % { $n, $v = $_ -split '=', 2; Set-Item "env:$n" $v; $_ }
        stop Get-Content .env.local | % { $n, $v = $_ -split '=', 2; Set-Item "env:$n" $v }"#,
    );
    Project::masked(Dialect::Cmd).check(
        r#"pass for /f "usebackq tokens=1,* delims==" %a in (".env") do set "%a=%b"¶npm test
        pass for /f "eol=# delims=" %a in (.env) do @set %a
        stop for /f "delims=" %a in (.env) do set %a¶echo %API_KEY%
        stop for /f "delims=" %a in (.env) do echo %a
        stop echo %CI_TOKEN:~0,8%"#,
    );
    Project::unmasked(Dialect::Cmd).check(
        "stop set\nstop set CI\nstop set | findstr TOKEN\npass set | findstr NODE\nstop echo %CI_TOKEN%\npass set NODE\npass if defined CI_TOKEN echo set",
    );
}
