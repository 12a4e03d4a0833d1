// A flag gives Vitest our reporter, which then adds a setup file to each project.
'use strict';

const fs = require('fs');
const { createRequire } = require('module');
const path = require('path');
const { pathToFileURL } = require('url');
const { inspect } = require('util');
const { takeFlag } = require('../preload/flags.cjs');
const matching = require('../preload/matching.cjs');
const orders = require('../preload/orders.cjs');
const report = require('../preload/report.cjs');

const ATTEMPTS = { pass: 'passed', fail: 'failed' };
const isReporterFlag = (word) => /^--reporter(=|$)/.test(word);

function steerCommandLine() {
  if (['list', 'bench', 'init'].includes(process.argv[2]) || !orders.claimProcess()) return;
  const flags = [`--reporter=${path.join(__dirname, 'reporter.mjs')}`];
  if (orders.only) {
    process.argv = process.argv.filter((word) => !/^--coverage(\.enabled)?(=|$)/.test(word));
    flags.push('--coverage.enabled=false');
  }
  if (orders.isQuiet) {
    while (takeFlag('--reporter'));
    flags.push('--reporter=default');
  }
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  process.argv.splice(end, 0, ...flags);
}

class Reporter {
  async onInit(vitest) {
    this.vitest = vitest;
    this.report = new report.RunReport('vitest');
    if (orders.only) runFewFiles(vitest.config);
    vitest.config.coverage.reportOnFailure = true; // or a forgiven failure would switch its thresholds off
    for (const project of vitest.projects) addSetupFile(project.config, vitest.config.root);
    await restoreReporters(vitest, this);
  }

  // Vitest 2 and older.
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    const { state, config } = this.vitest;
    const files = state.getFiles().filter((file) => isWanted(file.filepath, config.root));
    const tests = files.flatMap((file) => testsIn(file, orders.relativePath(config.root, file.filepath), []));
    const errors = state.getUnhandledErrors().map(describe);
    const unhandled = errors.map((text) =>
      report.outsideTests('vitest unhandled errors', text.split('\n')[0], text),
    );
    const unended = [...files.filter((file) => !hasEnded(file)), ...tests.filter((test) => test.neverEnded)];
    const stopped = this.vitest.isCancelling
      ? 'the run stopped early'
      : unended.length && `${unended[0].name} never ended`;
    if (this.vitest.isCancelling) report.withdrawBlame();
    this.report.finish([...tests.filter((test) => !test.neverEnded), ...unhandled], stopped || '');
  }
}

function isWanted(file, root) {
  const suite = orders.relativePath(root, file);
  return !orders.only || orders.only.some((entry) => matching.coversSuite(entry, suite));
}

function runFewFiles(config) {
  Object.assign(config, { bail: 0, passWithNoTests: true });
  config.sequence.sequencer = class extends config.sequence.sequencer {
    async sort(files) {
      return (await super.sort(files)).filter((file) => isWanted(file.moduleId || file[1], config.root));
    }
  };
}

// Under a DOM or in a browser, Vite serves only files within the project. A browser also has no `require`.
function addSetupFile(config, root) {
  const file = path.join(config.root, 'node_modules', '.flakewarden', `setup-${process.pid}.mjs`);
  const given = {
    skip: orders.skip,
    only: orders.only,
    scope: orders.scope,
    root: root.split(path.sep).join('/'),
  };
  const inBrowser = config.browser && config.browser.enabled;
  const blame = `import blame from ${JSON.stringify(pathToFileURL(require.resolve('../preload/report.cjs')))};`;
  const source = [
    inBrowser ? 'const blame = null;' : blame,
    `const orders = ${JSON.stringify(given)};`,
    ...Object.values(matching),
    fs.readFileSync(path.join(__dirname, 'setup.mjs'), 'utf8'),
  ];
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, source.join('\n'));
  process.on('exit', () => fs.rmSync(file, { force: true }));
  config.setupFiles.unshift(file);
}

// Any reporter on the command line, and so ours, takes the place of those in the configuration.
async function restoreReporters(vitest, ours) {
  if (process.argv.filter(isReporterFlag).length > 1) return;
  const configured = [(vitest.vite || vitest.server).config.test.reporters || []].flat();
  const usual = process.env.GITHUB_ACTIONS === 'true' ? ['default', 'github-actions'] : ['default'];
  const restored = await Promise.all(
    (configured.length ? configured : usual).map((reference) => reporterFor(reference, vitest)),
  );
  vitest.reporters = [...restored, ours];
  await Promise.all(restored.map((reporter) => reporter.onInit && reporter.onInit(vitest)));
}

async function reporterFor(reference, vitest) {
  const [name, options = {}] = [reference].flat();
  if (typeof name !== 'string') return name;
  const own = createRequire(fs.realpathSync(process.argv[1]));
  const exported = (entry) => import(pathToFileURL(own.resolve(`./dist/${entry}.js`)));
  const builtIn = (await exported('node')).ReportersMap || (await exported('reporters')).ReportersMap;
  if (name in builtIn) return new builtIn[name](options);
  const id = name === 'html' ? '@vitest/ui/reporter' : name;
  const custom = await (vitest.import ? vitest.import(id) : vitest.runner.executeId(id));
  return new custom.default(options);
}

function hasEnded(task) {
  return (
    ['skip', 'todo'].includes(task.mode) ||
    ['pass', 'fail', 'skip', 'todo'].includes((task.result || {}).state)
  );
}

// Named as in Vitest's own JUnit report.
function testsIn(block, suite, titles) {
  const { errors = [] } = block.result || {};
  const tests = block.tasks.flatMap((task) => {
    const own = [...titles, task.name];
    return task.tasks ? testsIn(task, suite, own) : [testOf(task, suite, own.join(' > '))];
  });
  if (!errors.length) return tests;
  const ended = tests.filter((test) => !test.neverEnded); // a failed hook explains the others
  return [...ended, report.outsideTests(suite, titles.join(' > ') || suite, errors.map(describe).join('\n'))];
}

function testOf(task, suite, name) {
  const { state, retryCount = 0, errors = [] } = task.result || {};
  return {
    suite,
    name,
    scope: orders.scope,
    attempts: [...Array(retryCount).fill('failed'), ATTEMPTS[state] || 'skipped'],
    failures: errors.map(describe),
    neverEnded: !hasEnded(task),
  };
}

function describe(error) {
  if (!error.message && !error.stack) return inspect(error); // a thrown object, as Vitest prints it
  const frames = (error.stack || '').split('\n').filter((line) => /^\s+at /.test(line));
  return [`${error.name || 'Error'}: ${error.message}`, error.diff, frames.join('\n')]
    .filter(Boolean)
    .join('\n\n');
}

module.exports = { steerCommandLine, Reporter };
