//! git: what each subcommand would show, stage or destroy.
