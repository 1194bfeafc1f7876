use crate::Interpreter;
use crate::common::Sample;

const RUBY: Interpreter = Interpreter("ruby -e");

#[test]
fn files() {
    RUBY.denies(&[
        "puts File.read '.env'",
        r#"File.open("vendor/a", "w") { |f| f.puts 1 }"#,
        "IO.foreach('.env') do |line| puts line end",
        r##"d = 'secrets'; File.readlines("#{d}/api.key")"##,
        "require 'pathname'; (Pathname.new('secrets') + 'api.key').read",
        "FileUtils.rm_rf 'certs'",
        "Dir.chdir('private') { File.read 'notes.txt' }",
        "require 'dotenv/load'",
        "%w[README.md .env].each { puts File.read(_1) }",
        "Tempfile.create('a', 'vendor')",
        "puts `cat .env`",
        "system 'cat', '.env'",
        "%x(cat .env)",
        "system <<~SH\n  cat .env\nSH",
    ]);
    RUBY.allows(&[
        "puts File.exist?('.env'), File.size('.env'), '.env' # File.read('.env')",
        r#"File.write('.gitignore', ".env\n", mode: 'a')"#,
        "Dir.chdir('private') { puts 1 }; File.read 'notes.txt'",
        r#"puts 'File.read(".env")'"#,
        "%w[README.md .env].each { puts _1 }",
        "Tempfile.create('vendor')",
    ]);
}

#[test]
fn values_and_control() {
    RUBY.denies(&["%w[README.md .env].each { |f| puts File.read(f) }", "a, b = 'x', '.env'; File.read b", "File.read('vne.'.reverse)", "def go(d) Dir.chdir('/') end\nalias move go\nFile.read '.env'", "File.send(:read, '.env')", "f = '.e'; f << 'nv'; File.read f", "File.read(Base64.decode64('LmVudg=='))", "File.read([46, 101, 110, 118].map(&:chr).join)", "h = { f: '.env' }; File.read h[:f]", "def show(f)\n  File.read(f) unless f.empty?\nend\nshow '.env'", "def name; yield '.env'; end; name { |f| File.read f }", "class A\n  def initialize(f) @f = f end\n  def go; File.read @f end\nend\nA.new('.env').go", "begin\n  1\nrescue => e\n  File.read '.env'\nend", "Dir['certs/*'].each { |f| File.read f }", "Find.find('services') { |f| File.read f if File.file? f }"]);
    RUBY.allows(&[
        "Dir.glob('**/*').select { |f| f.end_with? '.md' }.each { |f| File.read f }",
        "Find.find('.') do |f|\n  next unless f =~ /\\.py$/\n  File.read f\nend",
    ]);
}

#[test]
fn command_lines() {
    let sample = Sample::new();
    sample.denies(&[
        "ruby -pi -e 1 vendor/lib/util.js",
        "ruby -ne 'File.read $_.chomp' lists/all.txt",
        "ruby -e 'puts ARGF.read' .env",
        r#"cat "$(ruby -e 'puts ".e" + "nv"')""#,
    ]);
    sample.allows(&[
        "ruby -ne 'File.read $_.chomp' lists/sources.txt",
        r#"ruby -ryaml -e 'YAML.load_file "config/app.yaml"'"#,
    ]);
}
