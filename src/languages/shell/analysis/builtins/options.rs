//! `set`, `shopt` and `setopt`.

use super::Switches;
use crate::languages::shell::analysis::interpreter::Interpreter;
use crate::languages::shell::analysis::state::Options;
use crate::model::value::{Arg, is_known};

/// An option by its bash or zsh name, and whether the name means that it is on.
fn named(name: &str) -> Option<(Options, bool)> {
    let option = match name {
        "dotglob" | "globdots" => Options::DOTGLOB,
        "globstar" => Options::GLOBSTAR,
        "nullglob" => Options::NULLGLOB,
        "allexport" => Options::ALLEXPORT,
        "lastpipe" => Options::LASTPIPE,
        "physical" | "chaselinks" => Options::PHYSICAL,
        "cdablevars" => Options::CDABLE_VARS,
        "autocd" => Options::AUTOCD,
        "shwordsplit" => Options::SPLIT_PARAMETERS,
        "globsubst" => Options::GLOB_EXPANSIONS,
        "extendedglob" => Options::EXTENDED_GLOB,
        "keyword" => Options::KEYWORD,
        // `set -v` prints less than `set -x`, but that includes a sourced file.
        "xtrace" | "verbose" => Options::XTRACE,
        "errexit" => Options::ERREXIT,
        "glob" => return Some((Options::NOGLOB, false)),
        "caseglob" => return Some((Options::NOCASEGLOB, false)),
        "casematch" => return Some((Options::NOCASEMATCH, false)),
        _ => return None,
    };
    Some((option, true))
}

impl<'a> Interpreter<'a> {
    pub fn set_option(&mut self, name: &str, turn_on: bool) {
        if !is_known(name) {
            self.state.options |= Options::DOTGLOB | Options::GLOBSTAR;
            self.state.options -= Options::NOGLOB | Options::ERREXIT;
            return;
        }
        let name = name.replace('_', "").to_lowercase();
        let negated =
            || named(name.strip_prefix("no")?).map(|(option, means_on)| (option, !means_on));
        if let Some((option, means_on)) = named(&name).or_else(negated) {
            self.state.options.set(option, turn_on == means_on);
        }
    }

    pub(super) fn set(&mut self, mut args: &'a [Arg<'a>]) {
        if args.is_empty() {
            return self.list_variables("", &[], false);
        }
        while let [first, rest @ ..] = args
            && first.text.starts_with(['-', '+'])
        {
            args = rest;
            if matches!(first.text, "--" | "-") {
                return self.set_positional(args);
            }
            for letter in first.text.chars() {
                let name = match letter {
                    'o' => args.split_off_first().map_or("", |name| name.text),
                    // In zsh, `-f` is about start-up files.
                    'f' if !self.is_zsh() => "noglob",
                    'a' => "allexport",
                    'k' => "keyword",
                    'e' => "errexit",
                    'x' | 'v' => "xtrace",
                    'P' => "physical",
                    _ => continue,
                };
                self.set_option(name, first.text.starts_with('-'));
            }
        }
        if !args.is_empty() {
            self.set_positional(args);
        }
    }

    pub(super) fn shopt(&mut self, args: &'a [Arg<'a>]) {
        let switches = Switches::parse(args, "");
        if switches.has('s') || switches.has('u') {
            switches.operands.iter().for_each(|name| self.set_option(name.text, switches.has('s')));
        }
    }
}
