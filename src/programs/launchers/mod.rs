//! Programs that start others: shells, `env`, `xargs` and their like.
