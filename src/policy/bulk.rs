//! Telling the lines that only keep bulky files out of a model's context from those that guard
//! something. Enforced as they stand, the former stop builds, installs and clean-ups.

use super::pattern::Pattern;
use crate::model::credential::is_listed;
use crate::model::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bulk {
    /// A tree that a package manager fills.
    Dependencies,
    /// Build output, a cache, a log or a lock file.
    Generated,
}

const DEPENDENCIES: &str = "\
    node_modules bower_components jspm_packages web_modules .pnpm-store .pnp .yarn/cache \
    .yarn/unplugged vendor vendor/bundle pods carthage .venv venv .virtualenv virtualenv .tox .nox \
    site-packages __pypackages__ .eggs .pixi .terraform";

const GENERATED: &str = "\
    dist build out output target bin obj _build .build _site build/release dist-ssr deriveddata \
    [bb]in [oo]bj [bb]uild [dd]ebug [rr]elease [ll]og [ll]ogs \
    cmake-build-* cmakefiles bazel-* .gradle .dart_tool .next .nuxt .output .svelte-kit .astro \
    .angular .docusaurus .expo .turbo .vite .parcel-cache .sass-cache .cache storybook-static \
    develop-eggs eggs sdist wheels lib64 *.egg-info *.egg *.whl __pycache__ .pytest_cache \
    .mypy_cache .ruff_cache .hypothesis .ipynb_checkpoints .eslintcache *.tsbuildinfo \
    coverage .coverage .coverage.* coverage.xml htmlcov .nyc_output *.lcov lcov.info test-results \
    playwright-report *.pyc *.pyo *.pyd *.py[cod] *.py[co] *$py.class *.o *.obj *.a *.so *.dylib \
    *.dll *.exe *.pdb *.class *.jar *.war *.wasm *.min.js *.min.css *.min.* *.bundle.js *.bundle.css \
    *.chunk.js *.map *.js.map *.css.map .pnp.* .pnp.js .pnp.cjs .ds_store thumbs.db \
    log logs *.log *.log.* *.log* npm-debug.log yarn-debug.log yarn-error.log pnpm-debug.log \
    lerna-debug.log *.lock *.lockb *-lock.json *-lock.yaml package-lock.json npm-shrinkwrap.json \
    yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock cargo.lock go.sum poetry.lock uv.lock \
    pdm.lock pipfile.lock gemfile.lock composer.lock podfile.lock pubspec.lock mix.lock flake.lock \
    packages.lock.json gradle.lockfile package.resolved .terraform.lock.hcl";

/// Editors' folders, scratch space and version control. A line for one only saves tokens, but a
/// search for secrets still looks inside, so they are not [`GENERATED`].
const CLUTTER: &str = "\
    .git .hg .svn .idea .vscode .vs .fleet .zed .history .settings .project .classpath xcuserdata \
    *.iml *.suo *.sublime-* *.code-workspace *.swp *.swo *~ tmp temp .tmp .temp *.tmp *.temp \
    desktop.ini __snapshots__ *.snap";

const IMAGES_AND_FONTS: &str =
    "png jpg jpeg gif svg ico icns webp avif bmp tif tiff psd woff woff2 ttf otf eot";
/// Where a program keeps its own pictures. Those in any other named folder may be someone's data.
const ASSET_FOLDERS: &str = "assets static public docs images img icons fonts screenshots";
const PICTURE_FOLDERS: &str = "images img icons fonts";

/// A line that holds one of these is meant to guard something, wherever it points.
const SENSITIVE: [&str; 9] = [
    "secret",
    "private",
    "credential",
    "password",
    "token",
    "key",
    "cert",
    "audit",
    "confidential",
];

/// The part of a pattern that names a file or a tree, without `/*` or `/**` for its contents.
pub fn named_part<'p>(pattern: Pattern<'p>) -> &'p str {
    let mut body = pattern.body;
    while let Some(tree) = body.strip_suffix("/*").or_else(|| body.strip_suffix("/**")) {
        body = tree;
    }
    body
}

/// What a pattern in `root`'s policy keeps out, if it is plainly bulk.
pub fn of_pattern(pattern: Pattern<'_>, root: &str) -> Option<Bulk> {
    let named = named_part(pattern);
    let lower = named.to_ascii_lowercase();
    if SENSITIVE.iter().any(|word| lower.contains(word)) {
        return None;
    }
    // `env/` is a virtual environment in one project and holds the secrets of the next.
    let is_environment =
        !lower.ends_with(".env") && is_virtual_environment(&path::join(root, named));
    if is_environment {
        return Some(Bulk::Dependencies);
    }
    of_path(&lower).or_else(|| is_clutter(&lower).then_some(Bulk::Generated))
}

fn is_clutter(pattern: &str) -> bool {
    let (folders, name) = pattern.rsplit_once('/').unwrap_or(("", pattern));
    let mut folders = folders.split('/').filter(|folder| !matches!(*folder, "" | "*" | "**"));
    let is_picture = is_listed(PICTURE_FOLDERS, name)
        || name.strip_prefix("*.").is_some_and(|ending| is_listed(IMAGES_AND_FONTS, ending));
    is_listed(CLUTTER, name)
        || is_picture && folders.next_back().is_none_or(|folder| is_listed(ASSET_FOLDERS, folder))
}

pub fn is_virtual_environment(directory: &str) -> bool {
    path::to_os(&path::join(directory, "pyvenv.cfg")).is_file()
}

/// By the last names of a relative path in lower case.
pub fn of_path(path: &str) -> Option<Bulk> {
    // `npm-debug.log*` is still a log, but `log*` is also `login.json`.
    let stem = path.strip_suffix('*').filter(|stem| path::file_name(stem).contains('.'));
    // A search asks about every directory, and one look at the whole list rules out most.
    let last = path::file_name(stem.unwrap_or(path));
    let is_in = |list: &str| {
        list.contains(last)
            && list.split(' ').any(|name| {
                let mut before =
                    stem.iter().chain([&path]).filter_map(|path| path.strip_suffix(name));
                before.any(|before| before.is_empty() || before.ends_with('/'))
            })
    };
    (is_in(DEPENDENCIES).then_some(Bulk::Dependencies))
        .or_else(|| is_in(GENERATED).then_some(Bulk::Generated))
}
