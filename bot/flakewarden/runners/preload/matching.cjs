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

// The tag that stands for a secret is from a hash of the whole name. A browser has no such hash at hand.
function isCutFrom(listed, name) {
  const [start, tag, ...rest] = listed.split(/\[secret-([0-9a-f]{4})\]/);
  if (!tag || !name.startsWith(start) || !name.endsWith(rest.pop())) return false;
  const crypto = globalThis.process?.getBuiltinModule?.('crypto');
  return Boolean(crypto?.createHash('sha256').update(name).digest('hex').startsWith(tag));
}

function covers(entry, { suite, name, scope }) {
  const stem = name.endsWith(']') ? name.split('[')[0] || name : name;
  const coversName = [name, stem].includes(entry.name) || isCutFrom(entry.name, name);
  return coversName && coversSuite(entry, suite) && coversScope(entry.scope, scope);
}

function isLeftOut({ skip, only }, test) {
  const isIn = (entries) => entries.some((entry) => covers(entry, test));
  return only ? !isIn(only) : isIn(skip);
}

module.exports = { coversScope, coversSuite, isCutFrom, covers, isLeftOut };
