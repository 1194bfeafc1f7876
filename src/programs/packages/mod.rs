//! JavaScript's package managers, and the project's scripts that they run.

pub mod lifecycle;
mod manifest;
pub mod runners;
pub mod scripts;
pub mod settings;
mod workspaces;

pub use scripts::run_script;

use self::manifest::Manifest;
use crate::follow::{Arguments, Given, Process};
use crate::model::path;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manager {
    Npm,
    Pnpm,
    /// Yarn 1.
    Yarn,
    /// Yarn 2 and later.
    Berry,
    Bun,
    Deno,
    /// `node --run`, or a tool that works with any manager.
    Other,
}

impl Manager {
    fn of(arguments: &Arguments<'_>) -> Self {
        Self::named(path::file_name(arguments.command.text))
    }

    fn named(program: &str) -> Self {
        match program.to_ascii_lowercase().split(['.', '@']).next().unwrap_or("") {
            "npm" | "npx" => Self::Npm,
            "pnpm" => Self::Pnpm,
            "yarn" | "yarnpkg" => Self::Yarn,
            "bun" => Self::Bun,
            "deno" => Self::Deno,
            _ => Self::Other,
        }
    }

    /// Tells the two Yarns apart, which the project chooses between.
    fn in_project(self, process: &dyn Process<'_>, package: &Manifest<'_>) -> Self {
        let is_asked_for = || {
            let wanted = package.field::<String>("packageManager").unwrap_or_default();
            wanted.starts_with("yarn@") && !wanted.starts_with("yarn@1.")
        };
        let has_settings = |at| process.workspace().kind(&path::join(at, ".yarnrc.yml")).is_some();
        let is_berry = self == Self::Yarn
            && (is_asked_for() || path::ancestors(package.directory()).any(has_settings));
        if is_berry { Self::Berry } else { self }
    }

    fn manifests(self) -> &'static [&'static str] {
        if self == Self::Deno { manifest::DENO } else { manifest::PACKAGE }
    }

    /// Whether `pre` and `post` scripts run around any script.
    fn runs_hooks(self) -> bool {
        !matches!(self, Self::Berry | Self::Other)
    }

    /// Whether a `--` after the script's name is kept from the script.
    fn drops_separator(self) -> bool {
        matches!(self, Self::Yarn | Self::Bun | Self::Other)
    }
}

/// An option, on either side of the subcommand.
fn given<'g, 'a>(
    arguments: &'g Arguments<'a>,
    name: &'g str,
) -> impl Iterator<Item = &'g Given<'a>> {
    arguments.parent_options.iter().chain(&arguments.options).filter(move |it| it.name == name)
}

fn has(arguments: &Arguments<'_>, name: &str) -> bool {
    let last = given(arguments, name).last();
    last.is_some_and(|option| option.value.is_none_or(|value| value.text != "false"))
}
