// The command line of this process, which its runner has not read yet.
'use strict';

// Removes the first such flag, and gives its value.
function takeFlag(flag) {
  const index = process.argv.findIndex((word) => word === flag || word.startsWith(`${flag}=`));
  if (index < 0) return '';
  if (process.argv[index] === flag) return process.argv.splice(index, 2)[1];
  return process.argv.splice(index, 1)[0].slice(flag.length + 1);
}

module.exports = { takeFlag };
