// Node loads this before every script under `gate --reports`. It tells gate what such a report leaves out.
'use strict';

const EventEmitter = require('events');
const fs = require('fs');
const path = require('path');

const alarms = process.env.FLAKEWARDEN_ALARMS;

// A daemon that the command started may outlive the folder.
function soundAlarm(clause) {
  if (alarms && fs.existsSync(path.dirname(alarms))) fs.appendFileSync(alarms, `${clause.split('\n')[0]}\n`);
}

// Neither runner takes a second reporter without a change to the project's own.
function overhear(listen) {
  const emit = EventEmitter.prototype.emit;
  EventEmitter.prototype.emit = function (event, ...data) {
    listen(this, event, data[0]);
    return emit.call(this, event, ...data);
  };
}

function overhearMocha() {
  overhear((runner, event, test) => {
    if (event === 'fail' && runner.suite && test && test.parent && (test.parent._bail || runner.suite._bail)) {
      soundAlarm('Mocha is set to stop at a failure. Turn off `bail`, so that the other tests run');
    }
  });
}

// The JUnit report has an entry only for what has no subtests. Those end just before their parent.
function overhearNode() {
  let lastNesting = 0;
  overhear((_, event, test) => {
    if ((event !== 'test:pass' && event !== 'test:fail') || !test || !test.details) return;
    const isParent = test.nesting < lastNesting;
    lastNesting = test.nesting;
    const { error } = test.details;
    if (isParent && error && error.failureType !== 'subtestsFailed' && !test.todo) {
      soundAlarm(`${test.name} failed outside its subtests`);
    }
  });
}

if (/[\\/]_?mocha(\.js|[\\/]lib[\\/]cli[\\/]cli\.c?js)?$/.test(process.argv[1])) overhearMocha();
if (process.env.NODE_TEST_CONTEXT || process.execArgv.includes('--test')) overhearNode();

module.exports = { soundAlarm };
