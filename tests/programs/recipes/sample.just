set dotenv-load
set shell := ["bash", "-uc"]

import 'extra.just'
mod sub
alias s := stop-plain

file := "notes.txt"
key := env("API_KEY", "")
picked := `grep API_KEY .env | cut -d= -f2`
export TARGET := if os() == "plan9" { "x" } else { justfile_directory() / ".env" }

pass-first:
    @echo $PORT '{{{{key}}'
pass-handed:
    @true --password {{ key }} {{picked}}
pass-reference:
    true $API_KEY
pass-sourced:
    #!/usr/bin/env bash
    source .env
    true {{key}}
pass-argument: (view "notes.txt")
[working-directory: 'sub']
pass-elsewhere:
    cat notes.txt
[openbsd]
pass-other-system:
    cat .env

# A comment.
[group('a'), no-exit-message]
stop-plain:
    true

    -@cat \
      .env
stop-dependency: pass-first stop-plain
stop-later: && (view "." + "env")
stop-default name=".env":
    cat {{quote(name)}}
stop-parameter $name=".env":
    cat "$name"
stop-exported:
    cat "$TARGET"
stop-echoed:
    true {{key}}
stop-printed:
    @echo $API_KEY
stop-picked:
    @echo {{picked}}
stop-shell-script:
    #!/bin/sh
    cd sub
    cat ../.env
stop-python:
    #!/usr/bin/env python3
    if True:
        print(open(".env").read())
[positional-arguments]
stop-positional *names=".env":
    cat "$@"
stop-child:
    just view .env

view name=file:
    cat {{name}}
