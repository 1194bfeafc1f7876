#!/bin/sh
# @MARKER@

# `init` notes where the binary is on this machine, in a folder that git ignores.
guard=
here=${0%@NAME@}
# shellcheck source=/dev/null
[ ! -f "$here.shellfence/binary.sh" ] || command . "$here.shellfence/binary.sh"
# An empty file would run as a script that objects to nothing.
if [ ! -s "$guard" ]; then
    guard=shellfence
    if ! command -v shellfence >/dev/null; then
        guard=$HOME/.cargo/bin/shellfence
        [ -x "$guard" ] || guard=$HOME/@FALLBACK@
    fi
fi

# The host runs the call when its hook fails, so a failure has to become a refusal.
# The reply goes straight to the host: holding it here would take a subshell on each call.
decide() {
    { "$guard" @ARGUMENTS@; } 2>/dev/null ||
        echo '{"cancel":true,"errorMessage":"@NO_ANSWER@"}'
}

