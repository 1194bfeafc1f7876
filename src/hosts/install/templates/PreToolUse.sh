#!/bin/sh
# @MARKER@

# `init` notes where the binary is on this machine, in a folder that git ignores.
guard=
here=${0%PreToolUse}
# shellcheck source=/dev/null
[ ! -f "$here.shellfence/binary.sh" ] || command . "$here.shellfence/binary.sh"
if [ ! -x "$guard" ]; then
    guard=shellfence
    command -v shellfence >/dev/null || guard=$HOME/.cargo/bin/shellfence
fi

# The host runs the call when its hook fails, so a failure has to become a refusal.
decide() {
    { reply=$(exec "$guard" @ARGUMENTS@) && [ -n "$reply" ]; } 2>/dev/null ||
        reply='{"cancel":true,"errorMessage":"@NO_ANSWER@"}'
    printf '%s\n' "$reply"
}

