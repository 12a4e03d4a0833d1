<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="12" failures="7" errors="1" time="2.963">
  <testsuite name="cart" errors="0" failures="7" skipped="1" timestamp="2026-12-30T01:47:56" time="1.642" tests="11">
    <testcase classname="t/a.test.js" name="cart when: slow fails (twice)" time="0">
      <failure>TypeError: no answer
  ● ghost
FAIL t/g.test.js
  1 failed
  2) ghost:

    at Object.&lt;anonymous&gt; (/app/t/a.test.js:4:36)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="t/a.test.js" name="cart when: slow passes (5 ms)" time="0.068">
    </testcase>
    <testcase classname="t/a.test.js" name="cart when: slow flakes" time="0.001">
    </testcase>
    <testcase classname="t/a.test.js" name="cart later" time="0">
      <skipped/>
    </testcase>
    <testcase classname="t/a.test.js" name="cart twin" time="0.001">
    </testcase>
    <testcase classname="t/a.test.js" name="cart twin" time="0.021">
      <failure>assert.equal(received, expected)

Expected value to be equal to:
  2
Received:
  1
    at Object.equal (/app/t/a.test.js:8:61)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="t/a.test.js" name="db reads" time="0">
      <failure>Error: down
    at Object.&lt;anonymous&gt; (/app/t/a.test.js:10:48)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="t/a.test.js" name="db writes" time="0.001">
      <failure>Error: down
    at Object.&lt;anonymous&gt; (/app/t/a.test.js:10:48)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="t/a.test.js" name="two errors" time="0.001">
      <failure>Error: first
    at Object.&lt;anonymous&gt; (/app/t/a.test.js:11:99)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/app/node_modules/jest-runner/build/index.js:315:7)</failure>
      <failure>Error: after
    at Object.&lt;anonymous&gt; (/app/t/a.test.js:11:49)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="t/a.test.js" name=" top @smoke" time="0.001">
      <failure>assert.deepStrictEqual(received, expected)

Expected value to deeply and strictly equal to:
  {&quot;a&quot;: 2}
Received:
  {&quot;a&quot;: 1}

Difference:

- Expected
+ Received

  Object {
-   &quot;a&quot;: 2,
+   &quot;a&quot;: 1,
  }
    at Object.deepStrictEqual (/app/t/a.test.js:12:44)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="t/a.test.js" name=" todo" time="0">
    </testcase>
    <testcase classname="t/a.test.js" name=" snap" time="0.001">
      <failure>Error: expect(received).toMatchInlineSnapshot(snapshot)

Snapshot name: `snap 1`

Snapshot: 2
Received: 1
    at Object.toMatchInlineSnapshot (/app/t/a.test.js:13:47)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
  </testsuite>
  <testsuite name="t/b.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="t/b.test.js" time="0">
      <error>  ● Test suite failed to run

    Cannot find module &apos;./gone&apos; from &apos;t/b.test.js&apos;

    &gt; 1 | require(&apos;./gone&apos;)
        | ^
      2 |

      at Object.require (t/b.test.js:1:1)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="t/b.test.js" time="0">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;/app/t/b.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;./gone&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;./gone&apos; from &apos;t/b.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T01:47:58" time="0.281" tests="1">
    <testcase classname="t/c.test.js" name=" ok" time="0.009">
    </testcase>
  </testsuite>
</testsuites>