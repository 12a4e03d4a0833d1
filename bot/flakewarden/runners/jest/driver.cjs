// Adds to the configuration that Jest has read, and to the events of jest-circus. This file is also the reporter.
'use strict';

const path = require('path');
const { isLeftOut } = require('../preload/matching.cjs');
const orders = require('../preload/orders.cjs');
const report = require('../preload/report.cjs');

const ATTEMPTS = { passed: 'passed', failed: 'failed' };
const DEFAULT_REPORTERS = [['default', {}]];

// As Jest's own output names it. By default jest-junit tells no file, and a test listed so keeps its history.
function identify(file, titles) {
  const name = titles.join(' ').trim();
  const suite = orders.fileless.includes(name) ? name : orders.relativePath(orders.cwd, file);
  return { suite, name, scope: orders.scope };
}

function steeredConfig(jestConfig) {
  async function readConfigs(...options) {
    const read = await jestConfig.readConfigs(...options);
    if (!orders.claimProcess()) return read;
    new report.RunReport('jest').finish([], ''); // with no file to run, Jest starts no reporter
    if (read.configs.some((config) => config.testRunner.includes('jest-jasmine2'))) {
      orders.giveUp('Jest is set to use jasmine2, and only jest-circus can skip tests');
    }
    return {
      ...read,
      globalConfig: steeredGlobally(read.globalConfig),
      configs: read.configs.map(steeredProject),
    };
  }
  return Object.assign(Object.create(null), jestConfig, { readConfigs, __esModule: true });
}

function steeredGlobally(config) {
  const { isQuiet } = orders;
  const reporters = [...((!isQuiet && config.reporters) || DEFAULT_REPORTERS), [__filename, {}]];
  const ofFewTests = { bail: 0, collectCoverage: false, passWithNoTests: true, shard: undefined };
  const quiet = { json: false, outputFile: undefined, testResultsProcessor: undefined };
  return Object.freeze({ ...config, reporters, ...(orders.only && ofFewTests), ...(isQuiet && quiet) });
}

function steeredProject(config) {
  if (!orders.only || orders.only.some((entry) => entry.anySuite)) return config;
  const names = orders.only.map((entry) => path.posix.basename(entry.suite).replace(/\W/g, '\\$&'));
  const otherFiles = `^(?!.*[\\\\/](?:${names.join('|')})$)`;
  return Object.freeze({ ...config, testPathIgnorePatterns: [...config.testPathIgnorePatterns, otherFiles] });
}

function steeredCircus(circus) {
  const runFile = circus.default || circus;
  return function (globalConfig, config, environment, runtime, file, ...rest) {
    const ownHandler = environment.handleTestEvent;
    environment.handleTestEvent = function (event, state) {
      if (!orders.isNested()) handleEvent(event, state, file);
      return ownHandler && ownHandler.call(this, event, state);
    };
    return runFile(globalConfig, config, environment, runtime, file, ...rest);
  };
}

function handleEvent(event, state, file) {
  if (event.name === 'run_start') skipWithin(state.rootDescribeBlock, file);
  if (event.name === 'test_fn_start' && !event.test.concurrent) {
    report.testBegan('jest', identify(file, titlesOf(event.test)));
  }
  if (event.name === 'test_done') report.testEnded();
}

function titlesOf(node) {
  return node.parent ? [...titlesOf(node.parent), node.name] : [];
}

// Gives whether nothing in the block is left to run, so that its hooks need not.
function skipWithin(block, file) {
  const leftOut = block.children.map((child) =>
    child.children ? skipWithin(child, file) : isLeftOut(orders, identify(file, titlesOf(child))),
  );
  block.children.filter((_, index) => leftOut[index]).forEach((child) => (child.mode = 'skip'));
  return leftOut.length > 0 && leftOut.every(Boolean);
}

class Reporter {
  onRunStart() {
    this.report = new report.RunReport('jest');
  }

  onRunComplete(_, results) {
    const files = results.testResults;
    const unrun = results.numTotalTestSuites - files.length;
    let tests = files.flatMap(testsOf);
    // Jest ends its workers when it bails out, and gives a file whose worker died another go.
    if (unrun > 0) report.withdrawBlame();
    else if (!files.some((file) => file.testExecError)) tests = tests.map(report.withdrawBlame());
    this.report.finish(tests, unrun > 0 ? `${unrun} test files did not run` : '');
  }
}

function testsOf({ testFilePath, testResults, testExecError, failureMessage }) {
  const tests = testResults.map((result) => ({
    ...identify(testFilePath, [...result.ancestorTitles, result.title]),
    attempts: [
      ...Array(Math.max((result.invocations || 1) - 1, 0)).fill('failed'),
      ATTEMPTS[result.status] || 'skipped',
    ],
    failures: [...(result.retryReasons || []), ...result.failureMessages].filter(Boolean),
  }));
  if (!testExecError) return tests;
  const { suite } = identify(testFilePath, []);
  return [
    ...tests,
    report.outsideTests(suite, 'Test suite failed to run', failureMessage || testExecError.message),
  ];
}

module.exports = Object.assign(Reporter, { steeredConfig, steeredCircus });
