// Starts the system's Chromium, which is told to leave the network alone.

"use strict";

const { execFileSync } = require("node:child_process");
const { chromium } = require("playwright-core");

const FLAGS = [
	"--disable-background-networking",
	"--disable-component-update",
	"--disable-gpu",
	"--disable-quic",
	"--disable-sync",
	"--no-first-run",
];

/** @returns {Promise<import("playwright-core").Browser>} */
function launch() {
	return chromium.launch({
		executablePath: execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
		args: FLAGS,
	});
}

module.exports = { launch };
