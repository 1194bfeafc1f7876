//! What zsh's grammar adds to bash's, lowered into the same tree.

mod compound;
mod parameter;
mod word;

use super::Grammar;
use super::parser::Parser;

impl Parser<'_> {
    #[inline]
    pub(super) fn is_zsh(&self) -> bool {
        self.grammar == Grammar::Zsh
    }
}
