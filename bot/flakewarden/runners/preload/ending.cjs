// The runner's exit status, on which the rest of a script depends: its next package, or a step that publishes.
'use strict';

const fs = require('fs');
const path = require('path');
const launch = require('./launch.cjs');
const orders = require('./orders.cjs');

const POLL_MILLISECONDS = 20;

const runs = []; // of this process

function noteRun(report, tests, incomplete) {
  const failed = tests.filter((test) => test.attempts.includes('failed') && !test.attempts.includes('passed'));
  const isExcusable = !incomplete && failed.every((test) => !test.doubt && orders.isMuted(test));
  if (!runs.length) afterExitListeners(settleStatus);
  runs.push({ report, hasFailed: failed.length > 0, isExcusable });
}

// A runner may set its status in a listener of its own.
function afterExitListeners(act) {
  const emit = process.emit;
  process.emit = function (event, ...rest) {
    const heard = emit.call(this, event, ...rest);
    if (event === 'exit') act();
    return heard;
  };
}

function settleStatus() {
  const own = Number(process.exitCode || 0);
  // A run of a few tests goes on to the packages that have the others.
  const told = orders.isJudged ? askGate(own) : orders.only ? 0 : own;
  const isExcused = own === 1 && runs.some((run) => run.hasFailed) && runs.every((run) => run.isExcusable);
  if (told) {
    process.exitCode = told;
  } else if (isExcused) {
    fs.writeFileSync(path.join(orders.folder, 'hid-failures'), '');
    process.exitCode = 0;
  }
}

// It blocks, as nothing asynchronous runs in a process that is exiting.
function askGate(status) {
  const stem = path.join(orders.folder, `${process.pid}-${Date.now()}`);
  fs.writeFileSync(stem, JSON.stringify({ ...launch, status, reports: runs.map((run) => run.report) }));
  fs.renameSync(stem, `${stem}.question`);
  while (!fs.existsSync(`${stem}.answer`)) {
    if (!isRunning(orders.gatePid)) return status;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MILLISECONDS);
  }
  return Number(fs.readFileSync(`${stem}.answer`, 'utf8'));
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

module.exports = { noteRun };
