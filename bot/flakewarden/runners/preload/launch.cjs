// How this process was started. It is loaded before a driver or a runner changes any of this.
'use strict';

module.exports = {
  command: [process.execPath, ...process.execArgv, ...process.argv.slice(1)],
  environ: { ...process.env },
  cwd: process.cwd(),
};
