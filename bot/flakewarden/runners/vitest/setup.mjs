// The end of a setup file. driver.cjs puts `orders`, `blame` and the functions of matching.cjs before it.
import { afterAll, beforeEach } from 'vitest';

function titlesOf(task) {
  const isFile = !task || 'filepath' in task || !task.id;
  return isFile ? [] : [...titlesOf(task.suite), task.name];
}

function suiteOf(file) {
  const [from, to] = [orders.root.split('/'), file.split('/')];
  const shared = to.findIndex((part, index) => part !== from[index]);
  return [...from.slice(shared).map(() => '..'), ...to.slice(shared)].join('/');
}

if (blame) afterAll(() => blame.testEnded()); // a test that skips itself may not get to `onFinished`

beforeEach(({ task, skip }) => {
  const test = {
    suite: suiteOf(task.file.filepath),
    name: titlesOf(task).join(' > ').trim(),
    scope: orders.scope,
  };
  if (isLeftOut(orders, test)) skip();
  if (!blame || task.concurrent) return;
  blame.testBegan('vitest', test);
  (task.onFinished ??= []).push(blame.testEnded);
});
