//! Regression runs and timing over sets of commands.
