#!/usr/bin/env node
// Starts this platform's binary, and first points npm's link at it, so that hooks never start
// Node.js. The install script runs this too, but npm may have been told to skip that.
"use strict";

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

function findBinary() {
  const name = `shellfence-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/bin/shellfence${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`shellfence: ${name} is not installed. Install again with optional dependencies.`);
    process.exit(2);
  }
}

// This file stays as it is, since other package managers' shims hand it to Node.js.
function stepAside(link, binary) {
  try {
    if (!fs.lstatSync(link).isSymbolicLink() || fs.realpathSync(link) !== __filename) return;
    const staged = `${link}.${process.pid}`;
    fs.symlinkSync(path.relative(fs.realpathSync(path.dirname(link)), binary), staged);
    fs.renameSync(staged, link);
  } catch {
    // There is no such link, or it is another user's, which `init` and `doctor` report.
  }
}

const binary = findBinary();
// The link that started this, a project's, and a global installation's.
for (const link of [process.argv[1], "../.bin/shellfence", "../../../bin/shellfence"]) {
  stepAside(path.resolve(__dirname, link), binary);
}
const { status, signal, error } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
if (error) console.error(`shellfence: ${error.message}`);
if (signal) process.kill(process.pid, signal);
// Hosts take 2 for a refusal.
process.exit(status ?? 2);
