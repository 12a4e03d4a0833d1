// The runner's exit status, on which the rest of a script depends: its next package, or a step that publishes.
'use strict';

const fs = require('fs');
const path = require('path');
const launch = require('./launch.cjs');
const orders = require('./orders.cjs');

const POLL_MILLISECONDS = 20;

const reports = []; // of this process
let hasPassed = false;

function noteRun(report, tests) {
  if (!reports.length) afterExitListeners(settleStatus);
  reports.push(report);
  hasPassed = hasPassed || tests.some((test) => test.attempts.includes('passed'));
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
  const stopsScript = orders.stop === 'always' || (orders.stop === 'after-tests' && hasPassed);
  if (orders.mustWait) process.exitCode = askGate(own);
  else if (stopsScript) process.exitCode = own || 1;
}

// It blocks, as nothing asynchronous runs in a process that is exiting.
function askGate(status) {
  const stem = path.join(orders.folder, `${process.pid}-${Date.now()}`);
  fs.writeFileSync(stem, JSON.stringify({ ...launch, status, reports }));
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
