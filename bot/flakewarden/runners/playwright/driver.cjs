// Flags choose Playwright's tests, and a variable adds this file to its reporters.
'use strict';

const fs = require('fs');
const path = require('path');
const { pathToFileURL } = require('url');
const { takeFlag } = require('../preload/flags.cjs');
const launch = require('../preload/launch.cjs');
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

  onBegin(config, suite) {
    this.configFile = config.configFile;
    this.suite = suite;
  }

  onError(error) {
    this.errors.push(report.outsideTests('playwright', 'An error outside any test', describe(error)));
  }

  async onEnd({ status }) {
    const namesProjects = await junitNamesProjects(this.configFile);
    const tests = this.suite ? this.suite.allTests() : [];
    const unrun = tests.filter((test) => test.expectedStatus !== 'skipped' && test.outcome() === 'skipped');
    const stopped = ['passed', 'failed'].includes(status) ? '' : 'the run stopped early';
    this.report.finish(
      [...tests.map((test) => testOf(test, namesProjects)), ...this.errors],
      unrun.length ? `${unrun[0].title} never ran` : stopped,
    );
  }
}

// From the file, which is loaded already, since a repeat replaces the reporters that Playwright tells of.
async function junitNamesProjects(configFile) {
  const variable = process.env.PLAYWRIGHT_JUNIT_INCLUDE_PROJECT_IN_TEST_NAME;
  if (variable) return !['false', '0'].includes(variable);
  if (!configFile || launch.command.some((word) => /^--reporter(=|$)/.test(word))) return false;
  const loaded = require.cache[configFile]?.exports ?? (await import(pathToFileURL(configFile)));
  const { reporter } = loaded.default ?? loaded;
  const isNaming = ([name, options]) => name === 'junit' && options?.includeProjectInTestName;
  return Array.isArray(reporter) && reporter.some(isNaming);
}

// Named as in the project's own JUnit report, so that a test keeps its history.
function testOf(test, namesProjects) {
  const [, project, file, ...titles] = test.titlePath();
  const outcomeOf = ({ status }) => {
    if (['skipped', 'interrupted'].includes(status)) return 'skipped';
    return status === test.expectedStatus ? 'passed' : 'failed';
  };
  const failed = test.results.filter((result) => outcomeOf(result) === 'failed');
  return {
    suite: file.split(path.sep).join('/'),
    name: `${project && namesProjects ? `[${project}] ` : ''}${titles.join(BETWEEN)}`,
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
