// Node loads this before every script under `gate`, so it does little until it sees a test runner.
'use strict';

const fs = require('fs');
const Module = require('module');
const path = require('path');

const folder = process.env.FLAKEWARDEN_ORDERS;
const program = path.basename(process.argv[1] || '');

// A daemon that the command started may outlive its orders.
if (folder && fs.existsSync(folder)) {
  require('./launch.cjs');
  watchForJest();
  if (/^vitest(\.mjs)?$/.test(program)) require('../vitest/driver.cjs').steerCommandLine();
  if (/playwright[^\\/]*([\\/]test)?([\\/]cli\.js)?$/.test(process.argv[1]) && process.argv[2] === 'test') {
    require('../playwright/driver.cjs').steerCommandLine();
  }
}

// Many tools start Jest as a library, so its modules are a surer sign than the program's name.
function watchForJest() {
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (request === 'jest-config') return require('../jest/driver.cjs').steeredConfig(loaded);
    if (/jest-circus[\\/](build[\\/])?runner\.js$/.test(request)) {
      return require('../jest/driver.cjs').steeredCircus(loaded);
    }
    return loaded;
  };
}
