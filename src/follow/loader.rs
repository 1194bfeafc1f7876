//! Loops that put a dotenv file into the environment by hand.
//!
//! Such a loop opens the file as any reader does. So the opening of a usable file is not reported
//! at once: it is a load if a value then reaches the environment, and a read otherwise.

use super::effort::is_gap;
use super::{Process, secret};
use crate::model::access::Operation;
use crate::model::secret_gap::holds_secret;
use crate::model::value::{Arg, is_laid_out};

/// The usable files that code has opened, and not yet loaded.
#[derive(Default)]
pub struct Loader<'a> {
    opened: Vec<(Arg<'a>, Vec<(&'a str, &'a str)>)>,
}

impl<'a> Loader<'a> {
    /// Returns whether reporting `file` is put off. Its contents then have gaps for its secrets.
    pub fn opens(&mut self, process: &mut dyn Process<'a>, file: Arg<'a>) -> bool {
        if !process.is_usable(file.text) {
            return false;
        }
        let variables = secret::variables(process, file);
        let is_dotenv = !variables.is_empty();
        self.opened.extend(is_dotenv.then(|| (file.with(process.absolute(file.text)), variables)));
        is_dotenv
    }

    /// Notes that the code sets an environment variable.
    pub fn sets(&mut self, process: &mut dyn Process<'a>, name: &str, value: &str) {
        self.opened.retain(|(file, variables)| {
            let is_loaded = match variables.iter().any(|(_, value)| holds_secret(value)) {
                true => holds_secret(value),
                false => variables.iter().any(|(key, _)| key.eq_ignore_ascii_case(name)),
            };
            if is_loaded {
                secret::load(process, *file);
            }
            !is_loaded
        });
    }

    /// Reports the files that have not been loaded as read.
    pub fn give_up(&mut self, process: &mut dyn Process<'a>) {
        self.opened.drain(..).for_each(|(file, _)| process.touch(file, Operation::Read));
    }
}

/// Whether `text` is like `KEY=secret`, a comment or a URL, whose parts lie around its secrets.
pub fn can_take_apart(text: &str) -> bool {
    holds_secret(text)
        && is_laid_out(text)
        && (text.contains('=') || text.starts_with('#') || text.contains("://"))
}

/// Whether text with a secret starts with `prefix`, if what comes before its gaps can tell.
pub fn starts_with(text: &str, prefix: &str) -> Option<bool> {
    let start = text.split(is_gap).next().filter(|_| holds_secret(text))?;
    (!prefix.starts_with(start) || prefix == start).then(|| start.starts_with(prefix))
}
