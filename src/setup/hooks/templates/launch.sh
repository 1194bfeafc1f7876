#!/bin/sh
# @MARKER@
# Hooks start this when shellfence is not on the PATH.

guard=@BINARY@
[ -x "$guard" ] && exec "$guard" "$@"

# The binary is gone. Fail where a policy applies, and leave other projects working.
[ -e "${XDG_CONFIG_HOME:-$HOME/.config}/shellfence/agentignore" ] && exit 1
folder=$(pwd -P)/ || exit 1
while [ -n "$folder" ]; do
    folder=${folder%/*}
    # shellcheck disable=SC2043
    for name in @POLICY_NAMES@; do
        [ -e "$folder/$name" ] && exit 1
    done
done
printf %s '@PASSED@'
