name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_TERM_COLOR: always

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/shellfence-e2e
          key: agents-${{ hashFiles('scripts/e2e') }}
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - name: Let the tests make their own namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: cargo clippy --locked --all-targets -- -D warnings
      - name: Install the hooks and try them
        run: |
          cargo build --locked
          guard=$PWD/target/debug/shellfence
          cp -R examples/workspace "$RUNNER_TEMP/my project"
          cd "$RUNNER_TEMP/my project"
          "$guard" init --yes --host cline,dline,claude,codex,gemini,copilot,opencode,cursor,windsurf
          "$guard" doctor
      - run: cargo test --locked --no-fail-fast
