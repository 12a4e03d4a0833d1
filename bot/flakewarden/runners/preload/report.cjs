// The JUnit reports that `gate` reads. A test is { suite, name, scope, attempts, failures, doubt, crashed }.
'use strict';

const fs = require('fs');
const path = require('path');
const { isMainThread } = require('worker_threads');
const { noteRun } = require('./ending.cjs');
const orders = require('./orders.cjs');
const { soundAlarm } = require('./witness.cjs');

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
    noteRun(this.file, tests);
    // Under `--reports`, gate reads the project's report in place of this one.
    if (incomplete) soundAlarm(incomplete);
    if (tests.some((test) => test.doubt)) soundAlarm('there was an error outside any test');
  }
}

// A report that blames the test, which only a crash leaves behind. Threads die together, so none is blamed.
function testBegan(runner, test) {
  const crashed = { ...test, attempts: ['failed'], failures: [CRASH], crashed: true };
  if (isMainThread) write(blameFile(), runner, [crashed], `${test.name} never ended`);
}

function testEnded() {
  fs.rmSync(blameFile(), { force: true });
}

// For a run that no worker's death cut short. Gives a function that adds its crash to a test that was blamed.
function withdrawBlame() {
  const blaming = fs.readdirSync(reports).filter((name) => name.startsWith(blamePrefix()));
  const files = blaming.map((name) => path.join(reports, name));
  const blamed = files.map(takeText).join('');
  return (test) =>
    blamed.includes(openingTag(test))
      ? { ...test, attempts: ['failed', ...test.attempts], failures: [CRASH, ...test.failures], crashed: true }
      : test;
}

function takeText(file) {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return ''; // its test has just ended
  } finally {
    fs.rmSync(file, { force: true });
  }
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
  return `${openingTag({ suite, name })}${recorded}${texts.join('')}</testcase>`;
}

function openingTag({ suite, name }) {
  return `<testcase classname="${escaped(suite)}" name="${escaped(name)}">`;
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
