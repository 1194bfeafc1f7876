//! What zsh's grammar adds to bash's, lowered into the same tree.

mod compound;
mod parameter;
mod word;
