use crate::Interpreter;
use crate::common::Sample;

const PHP: Interpreter = Interpreter("php -r");

#[test]
fn files() {
    PHP.denies(&[
        r#"readfile(".env");"#,
        "$f = fopen('vendor/a', 'w');",
        "include '.env';",
        "echo file_get_contents('php://filter/read=convert.base64-encode/resource=.env');",
        r#"$d = 'secrets'; echo file_get_contents("$d/api.key");"#,
        "echo file_get_contents(__DIR__ . '/.env');",
        "copy('.env', '/tmp/a');",
        "echo shell_exec('cat ' . escapeshellarg('.env'));",
        r"Dotenv\Dotenv::createImmutable(__DIR__)->load();",
    ]);
    PHP.allows(&[
        "var_dump(file_exists('.env')); echo '.env'; // readfile('.env');",
        r#"file_put_contents('.gitignore', ".env\n", FILE_APPEND);"#,
        "require 'vendor/autoload.php';",
    ]);
}

#[test]
fn values_and_control() {
    PHP.denies(&["readfile(base64_decode('LmVudg=='));", "readfile(strrev('vne.'));", "$f = 'readfile'; $f('.env');", "define('F', '.env'); readfile(F);", "foreach (['a' => '.env'] as $k => $f) { readfile($f); }", "$all = []; $all[] = '.env'; array_map('readfile', $all);", "function show(string $f): void { readfile($f); } show('.env');", "class A { private $f = '.env'; public function go() { readfile($this->f); } } (new A())->go();", "foreach (scandir('.') as $f) if (is_file($f)) readfile($f);"]);
    PHP.allows(&[
        "foreach (scandir('.') as $f) { if (!str_ends_with($f, '.md')) continue; readfile($f); }",
        "foreach (glob('src/*') as $f): readfile($f); endforeach;",
    ]);
}

#[test]
fn command_lines() {
    let sample = Sample::new();
    sample.denies(&[
        "php -r 'readfile($argv[1]);' .env",
        r#"echo '<?php readfile(".env");' | php"#,
        "php -l .env",
    ]);
    sample.allows(&[
        r#"echo 'readfile(".env"); <?php echo 1; ?> readfile(".env");' | php"#,
        "php -S localhost:8000",
    ]);
}
