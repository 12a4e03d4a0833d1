<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="cart" time="0.027388" disabled="0" errors="0" tests="4" failures="2" skipped="1">
		<testsuite name="when: slow" time="0.024456" disabled="0" errors="0" tests="3" failures="2" skipped="0">
			<testcase name="fails (twice)" time="0.005817" classname="test" file="/app/t/a.test.js" failure="no answer&#10;  ● ghost&#10;FAIL t/g.test.js&#10;  1 failed&#10;  2) ghost:&#10;">
				<failure type="testCodeFailure" message="no answer&#10;  ● ghost&#10;FAIL t/g.test.js&#10;  1 failed&#10;  2) ghost:">
Error [ERR_TEST_FAILURE]: no answer
  ● ghost
FAIL t/g.test.js
  1 failed
  2) ghost:

    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: TypeError: no answer
    ● ghost
  FAIL t/g.test.js
    1 failed
    2) ghost:
  
      at TestContext.&lt;anonymous> (/app/t/a.test.js:4:36)
      at new Promise (&lt;anonymous>)
      at Array.map (&lt;anonymous>)
}
				</failure>
			</testcase>
			<testcase name="passes (5 ms)" time="0.010298" classname="test" file="/app/t/a.test.js"/>
			<testcase name="flakes" time="0.000292" classname="test" file="/app/t/a.test.js" failure="once">
				<failure type="testCodeFailure" message="once">
[Error [ERR_TEST_FAILURE]: once] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: once
      at TestContext.&lt;anonymous> (/app/t/a.test.js:6:43)
}
				</failure>
			</testcase>
		</testsuite>
		<testcase name="later" time="0.000227" classname="test" file="/app/t/a.test.js">
			<skipped type="skipped" message="true"/>
		</testcase>
		<testcase name="twin" time="0.000175" classname="test" file="/app/t/a.test.js"/>
		<testcase name="twin" time="0.001257" classname="test" file="/app/t/a.test.js" failure="1 == 2">
			<failure type="testCodeFailure" message="1 == 2">
[Error [ERR_TEST_FAILURE]: 1 == 2] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 1 == 2
      at TestContext.&lt;anonymous> (/app/t/a.test.js:8:61)
      at async Suite.processPendingSubtests (node:internal/test_runner/test:897:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 1,
    expected: 2,
    operator: '==',
    diff: 'simple'
  }
}
			</failure>
		</testcase>
	</testsuite>
	<testsuite name="db" time="0.000310" disabled="0" errors="0" tests="2" failures="2" skipped="0">
		<testcase name="reads" time="0.000000" classname="test" file="/app/t/a.test.js" failure="test did not finish before its parent and was cancelled">
			<failure type="cancelledByParent" message="test did not finish before its parent and was cancelled">
[Error [ERR_TEST_FAILURE]: test did not finish before its parent and was cancelled] { code: 'ERR_TEST_FAILURE', failureType: 'cancelledByParent', cause: 'test did not finish before its parent and was cancelled' }
			</failure>
		</testcase>
		<testcase name="writes" time="0.000000" classname="test" file="/app/t/a.test.js" failure="test did not finish before its parent and was cancelled">
			<failure type="cancelledByParent" message="test did not finish before its parent and was cancelled">
[Error [ERR_TEST_FAILURE]: test did not finish before its parent and was cancelled] { code: 'ERR_TEST_FAILURE', failureType: 'cancelledByParent', cause: 'test did not finish before its parent and was cancelled' }
			</failure>
		</testcase>
	</testsuite>
	<testsuite name="two" time="0.000594" disabled="0" errors="0" tests="1" failures="1" skipped="0">
		<testcase name="errors" time="0.000397" classname="test" file="/app/t/a.test.js" failure="first">
			<failure type="testCodeFailure" message="first">
Error [ERR_TEST_FAILURE]: first
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: first
      at TestContext.&lt;anonymous> (/app/t/a.test.js:11:99)
      at new Promise (&lt;anonymous>)
      at Array.map (&lt;anonymous>)
}
			</failure>
		</testcase>
	</testsuite>
	<testcase name="top @smoke" time="0.019885" classname="test" file="/app/t/a.test.js" failure="Expected values to be strictly deep-equal:&#10;+ actual - expected&#10;&#10;  {&#10;+   a: 1&#10;-   a: 2&#10;  }&#10;">
		<failure type="testCodeFailure" message="Expected values to be strictly deep-equal:&#10;+ actual - expected&#10;&#10;  {&#10;+   a: 1&#10;-   a: 2&#10;  }">
[Error [ERR_TEST_FAILURE]: Expected values to be strictly deep-equal:
+ actual - expected

  {
+   a: 1
-   a: 2
  }
] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:
  + actual - expected
  
    {
  +   a: 1
  -   a: 2
    }
  
      at TestContext.&lt;anonymous> (/app/t/a.test.js:12:44)
      at async Test.processPendingSubtests (node:internal/test_runner/test:897:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: { a: 1 },
    expected: { a: 2 },
    operator: 'deepStrictEqual',
    diff: 'simple'
  }
}
		</failure>
	</testcase>
	<testsuite name="parent" time="0.014426" disabled="0" errors="0" tests="2" failures="1" skipped="0">
		<testcase name="child" time="0.000196" classname="test" file="/app/t/a.test.js" failure="c">
			<failure type="testCodeFailure" message="c">
Error [ERR_TEST_FAILURE]: c
    at TestContext.&lt;anonymous> (/app/t/a.test.js:13:37)
    at Test.runInAsyncScope (node:async_hooks:227:14) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: c
      at TestContext.&lt;anonymous> (/app/t/a.test.js:13:65)
      at TestContext.&lt;anonymous> (/app/t/a.test.js:13:37)
}
			</failure>
		</testcase>
		<testcase name="fine" time="0.000102" classname="test" file="/app/t/a.test.js"/>
	</testsuite>
	<testsuite name="own" time="0.000416" disabled="0" errors="0" tests="1" failures="0" skipped="0">
		<testcase name="fine2" time="0.000159" classname="test" file="/app/t/a.test.js"/>
	</testsuite>
	<testcase name="slow" time="0.093438" classname="test" file="/app/t/a.test.js" failure="test timed out after 5ms">
		<failure type="testTimeoutFailure" message="test timed out after 5ms">
[Error [ERR_TEST_FAILURE]: test timed out after 5ms] { code: 'ERR_TEST_FAILURE', failureType: 'testTimeoutFailure', cause: 'test timed out after 5ms' }
		</failure>
	</testcase>
	<testcase name="wip" time="0.000137" classname="test" file="/app/t/a.test.js" failure="x">
		<skipped type="todo" message="why"/>
		<failure type="testCodeFailure" message="x">
[Error [ERR_TEST_FAILURE]: x] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: x
      at TestContext.&lt;anonymous> (/app/t/a.test.js:13:316)
}
		</failure>
	</testcase>
	<testcase name="empty" time="0.000083" classname="test" file="/app/t/a.test.js"/>
	<testcase name="off" time="0.000046" classname="test" file="/app/t/a.test.js">
		<skipped type="skipped" message="true"/>
	</testcase>
	<testcase name="sk" time="0.000071" classname="test" file="/app/t/a.test.js">
		<skipped type="skipped" message="no db"/>
	</testcase>
	<testcase name="t/b.test.js" time="0.430815" classname="test" file="/app/t/b.test.js" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<!-- tests 19 -->
	<!-- suites 6 -->
	<!-- pass 4 -->
	<!-- fail 9 -->
	<!-- cancelled 3 -->
	<!-- skipped 2 -->
	<!-- todo 1 -->
	<!-- duration_ms 1040.904784 -->
</testsuites>
