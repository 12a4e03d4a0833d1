// Which tests to leave out. Only gate decides what is forgiven, but a browser cannot ask it, so this follows
// flakewarden_shared.matching, and a test holds the two together. It needs nothing of Node's.
'use strict';

function coversScope(listed, scope) {
  const projectOf = (text) => text.split(':').slice(1).join(':');
  return !listed || !scope || listed === scope || listed === projectOf(scope) || scope === projectOf(listed);
}

function coversSuite(entry, suite) {
  const endsAlike = suite.endsWith(`/${entry.suite}`) || entry.suite.endsWith(`/${suite}`);
  return entry.anySuite || entry.suite === suite || (entry.fromLog && endsAlike);
}

function covers(entry, { suite, name, scope }) {
  const stem = name.endsWith(']') ? name.split('[')[0] || name : name;
  return [name, stem].includes(entry.name) && coversSuite(entry, suite) && coversScope(entry.scope, scope);
}

function isLeftOut({ skip, only }, test) {
  const isIn = (entries) => entries.some((entry) => covers(entry, test));
  return only ? !isIn(only) : isIn(skip);
}

module.exports = { coversScope, coversSuite, covers, isLeftOut };
