// Flags choose Playwright's tests, and a variable adds this file to its reporters.
'use strict';

const fs = require('fs');
const path = require('path');
const { takeFlag } = require('../preload/flags.cjs');
const { coversScope } = require('../preload/matching.cjs');
const orders = require('../preload/orders.cjs');
const report = require('../preload/report.cjs');

const BETWEEN = ' › ';
const FIRST_WITH_TEST_LISTS = 56;

function scopeOf(project) {
  return project && orders.scope && orders.scope !== '.'
    ? `${orders.scope}:${project}`
    : project || orders.scope;
}

function steerCommandLine() {
  if (process.argv.includes('--list') || !orders.claimProcess()) return;
  process.env.PW_TEST_REPORTER = __filename;
  const { version } = require(path.join(path.dirname(fs.realpathSync(process.argv[1])), 'package.json'));
  const [major, minor] = version.split('.').map(Number);
  if (major === 1 && minor < FIRST_WITH_TEST_LISTS) {
    orders.giveUp(`Playwright is ${version}, and choosing tests takes 1.${FIRST_WITH_TEST_LISTS}`);
  } else if (orders.only) {
    takeFlag('--shard');
    // Playwright empties its output folder, which holds the first run's traces.
    const elsewhere = [
      `--output=${path.join(orders.folder, 'output')}`,
      ...(orders.isQuiet ? ['--reporter=list'] : []),
    ];
    process.argv.push(
      `--test-list=${testList(orders.only)}`,
      '--retries=0',
      '--max-failures=0',
      ...elsewhere,
    );
  } else if (orders.skip.length) {
    process.argv.push(`--test-list-invert=${testList(orders.skip, takeFlag('--test-list-invert'))}`);
  }
}

function testList(entries, ownList) {
  const file = path.join(orders.folder, `tests-${process.pid}.txt`);
  fs.writeFileSync(
    file,
    [ownList ? fs.readFileSync(ownList, 'utf8') : '', ...entries.flatMap(linesFor)].join('\n'),
  );
  return file;
}

function linesFor({ suite, name, scope, fromLog }) {
  const [, named, titles] = /^(?:\[(.*?)\] )?(.*)$/s.exec(name);
  const project = scope && scope !== orders.scope ? scope.split(':').pop() : named;
  if (!coversScope(scope, scopeOf(project)) || /^\[/.test(suite) || /\n/.test(name)) return [];
  const title = project === named ? titles : name;
  // A log's path starts at the working folder, and a list's at the tests' own.
  const files = fromLog ? suite.split('/').map((_, index, parts) => parts.slice(index).join('/')) : [suite];
  return files.map((file) => [...(project ? [`[${project}]`] : []), file, title].join(BETWEEN));
}

class Reporter {
  constructor() {
    this.report = new report.RunReport('playwright');
    this.errors = [];
  }

  printsToStdio() {
    return false;
  }

  onBegin(_, suite) {
    this.suite = suite;
  }

  onError(error) {
    this.errors.push(report.outsideTests('playwright', 'An error outside any test', describe(error)));
  }

  onEnd({ status }) {
    const tests = this.suite ? this.suite.allTests() : [];
    const unrun = tests.filter((test) => test.expectedStatus !== 'skipped' && test.outcome() === 'skipped');
    const stopped = ['passed', 'failed'].includes(status) ? '' : 'the run stopped early';
    this.report.finish(
      [...tests.map(testOf), ...this.errors],
      unrun.length ? `${unrun[0].title} never ran` : stopped,
    );
  }
}

// Named as in its JUnit report with `includeProjectInTestName`.
function testOf(test) {
  const [, project, file, ...titles] = test.titlePath();
  const outcomeOf = ({ status }) => {
    if (['skipped', 'interrupted'].includes(status)) return 'skipped';
    return status === test.expectedStatus ? 'passed' : 'failed';
  };
  const failed = test.results.filter((result) => outcomeOf(result) === 'failed');
  return {
    suite: file.split(path.sep).join('/'),
    name: `${project ? `[${project}] ` : ''}${titles.join(BETWEEN)}`,
    scope: scopeOf(project),
    attempts: test.results.length ? test.results.map(outcomeOf) : ['skipped'],
    failures: failed.map(
      ({ errors }) => errors.map(describe).join('\n\n') || 'Expected to fail, but passed.',
    ),
  };
}

function describe(error) {
  return error.stack || error.message || error.value || '';
}

module.exports = Object.assign(Reporter, { steerCommandLine });
