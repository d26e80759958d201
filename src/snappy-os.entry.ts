#!/usr/bin/env node
import { openApp } from "./app.ts";
import { runCli } from "./doors/cli/run-cli.ts";

void runCli(process.argv.slice(2), openApp);
