// What `gate` asked of this run, as it applies in this process's package.
'use strict';

const fs = require('fs');
const path = require('path');

const NESTED = 'nested';

const folder = process.env.FLAKEWARDEN_ORDERS;
const given = JSON.parse(fs.readFileSync(path.join(folder, 'orders.json'), 'utf8'));

function relativePath(from, to) {
  return path.relative(from, to).split(path.sep).join('/');
}

// Workers may change their folder, so they take the runner's. The project's own reports all have gate's scope.
const cwd = process.env.FLAKEWARDEN_RUNNER_CWD || process.cwd();
const place = given.wantsReport ? relativePath(given.cwd, cwd) : '';
const scope = place ? path.posix.join(given.scope, place) : given.scope;

const fromCheckout = `${path.posix.join(given.scope, relativePath(given.cwd, cwd))}/`;

// Without `wantsReport`, the project's reporter chose the suites, and they may be anything.
// Those from a JSON report start at the checkout.
function asNamedHere(entry) {
  if (given.wantsReport) return { ...entry, anySuite: entry.suite === entry.name };
  const suite = entry.suite.startsWith(fromCheckout) ? entry.suite.slice(fromCheckout.length) : entry.suite;
  return { ...entry, suite, anySuite: !/\.[cm]?[jt]sx?$/.test(suite) };
}

const skip = given.skip.map(asNamedHere);
const only = given.only && given.only.map(asNamedHere);

// False in a runner that a test started: its tests are not the project's.
function claimProcess() {
  const owner = process.env.FLAKEWARDEN_RUNNER_PID;
  const isOutermost = !owner || owner === String(process.pid);
  process.env.FLAKEWARDEN_RUNNER_PID = isOutermost ? process.pid : NESTED;
  process.env.FLAKEWARDEN_RUNNER_CWD = cwd;
  return isOutermost;
}

module.exports = {
  folder,
  cwd,
  scope,
  skip,
  only,
  fileless: given.fileless, // the listed names whose suite is the name again
  stop: given.stop,
  mustWait: given.mustWait,
  gatePid: given.gatePid,
  isQuiet: Boolean(only) && given.wantsReport, // the project's reporters would replace the first run's files
  relativePath,
  claimProcess,
  isNested: () => process.env.FLAKEWARDEN_RUNNER_PID === NESTED,
  giveUp: (reason) => fs.writeFileSync(path.join(folder, 'out-of-reach'), reason),
};
