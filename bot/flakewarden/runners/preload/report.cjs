// The JUnit reports that `gate` reads. A test is { suite, name, scope, attempts, failures, doubt, crashed }.
'use strict';

const fs = require('fs');
const path = require('path');
const { isMainThread } = require('worker_threads');
const orders = require('./orders.cjs');

const CRASH = 'The process died while this test ran.';
const COLOUR = /\x1b\[[0-9;]*[A-Za-z]/g;

const reports = path.join(orders.folder, 'reports');
let runs = 0;

// Until `finish`, it says that the run is incomplete, since a process that dies can say nothing.
class RunReport {
  constructor(runner) {
    this.runner = runner;
    this.file = path.join(reports, `${Date.now()}-${process.pid}-${(runs += 1)}.xml`);
    write(this.file, runner, [], `${runner} did not finish`);
  }

  finish(tests, incomplete) {
    write(this.file, this.runner, tests, incomplete);
    const failed = tests.filter((test) => test.attempts.includes('failed'));
    const unmuted = failed.filter((test) => test.doubt || !orders.isMuted(test));
    const isLetOff = (test) => test.attempts.includes('passed');
    const hasMutedFailure = failed.some((test) => !unmuted.includes(test) && !isLetOff(test));
    if (hasMutedFailure && unmuted.every(isLetOff) && !incomplete) exitWithZero();
  }
}

// So that a script goes on to its next step or package. `gate` judges by the report.
function exitWithZero() {
  const emit = process.emit;
  process.emit = function (event, ...rest) {
    const heard = emit.call(this, event, ...rest);
    if (event === 'exit' && Number(process.exitCode) === 1) {
      fs.writeFileSync(path.join(orders.folder, 'hid-failures'), '');
      process.exitCode = 0;
    }
    return heard;
  };
}

// A report that blames the test, which only a crash leaves behind. Threads die together, so none is blamed.
function testBegan(runner, test) {
  const crashed = { ...test, attempts: ['failed'], failures: [CRASH], crashed: true };
  if (isMainThread) write(blameFile(), runner, [crashed], `${test.name} never ended`);
}

function testEnded() {
  fs.rmSync(blameFile(), { force: true });
}

// For a run in which no worker's death was a crash that mattered.
function withdrawBlame() {
  const blaming = fs.readdirSync(reports).filter((name) => name.startsWith(blamePrefix()));
  blaming.forEach((name) => fs.rmSync(path.join(reports, name), { force: true }));
}

const blamePrefix = () => `running-${process.env.FLAKEWARDEN_RUNNER_PID}-`;
const blameFile = () => path.join(reports, `${blamePrefix()}${process.pid}.xml`);

function outsideTests(suite, name, failure) {
  return {
    suite,
    name,
    scope: orders.scope,
    attempts: ['failed'],
    failures: [failure],
    doubt: 'pseudo-test',
  };
}

function write(file, runner, tests, incomplete) {
  const suites = [...new Set([orders.scope, ...tests.map((test) => test.scope)])].map((scope) => {
    const cases = tests.filter((test) => test.scope === scope).map(testcase);
    return `<testsuite>${properties({ runner, scope, incomplete })}${cases.join('\n')}</testsuite>`;
  });
  fs.writeFileSync(file, `<testsuites>${suites.join('')}</testsuites>`);
}

function testcase({ suite, name, attempts, failures, doubt, crashed }) {
  const recorded = properties({ attempts: attempts.join(','), doubt, crashed });
  const texts = failures.map((text) => `<failure>${escaped(text.replace(COLOUR, ''))}</failure>`);
  return `<testcase classname="${escaped(suite)}" name="${escaped(name)}">${recorded}${texts.join('')}</testcase>`;
}

function properties(values) {
  const known = Object.entries(values).filter(([, value]) => value);
  const elements = known.map(
    ([name, value]) => `<property name="flakewarden.${name}" value="${escaped(value)}"/>`,
  );
  return `<properties>${elements.join('')}</properties>`;
}

function escaped(text) {
  return String(text).replace(/[<>&"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

module.exports = { RunReport, outsideTests, testBegan, testEnded, withdrawBlame };
