<testsuite name="Mocha Tests" tests="8" failures="0" errors="7" skipped="-1" timestamp="Wed, 30 Dec 2026 01:48:23 GMT" time="0.011">
<testcase classname="" name="top @smoke" file="/app/t/a.js" time="0.006"><failure>Expected values to be strictly deep-equal:
+ actual - expected

  {
+   a: 1
-   a: 2
  }

      + expected - actual

       {
      -  &#x22;a&#x22;: 1
      +  &#x22;a&#x22;: 2
       }
      
AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:
+ actual - expected

  {
+   a: 1
-   a: 2
  }
    at Context.&#x3C;anonymous&#x3E; (t/a.js:11:44)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="cart" name="later" file="/app/t/a.js" time="0"><skipped/></testcase>
<testcase classname="cart" name="twin" file="/app/t/a.js" time="0"/>
<testcase classname="cart" name="twin" file="/app/t/a.js" time="0"><failure>1 == 2

      + expected - actual

      -1
      +2
      
AssertionError [ERR_ASSERTION]: 1 == 2
    at Context.&#x3C;anonymous&#x3E; (t/a.js:7:61)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="cart when: slow" name="fails (twice)" file="/app/t/a.js" time="0"><failure>no answer
  &#x25CF; ghost
FAIL t/g.test.js
  1 failed
  2) ghost:

TypeError: no answer
  &#x25CF; ghost
FAIL t/g.test.js
  1 failed
  2) ghost:

    at Context.&#x3C;anonymous&#x3E; (t/a.js:3:36)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="cart when: slow" name="passes (5 ms)" file="/app/t/a.js" time="0.001"/>
<testcase classname="cart when: slow" name="flakes" file="/app/t/a.js" time="0"><failure>once
Error: once
    at Context.&#x3C;anonymous&#x3E; (t/a.js:5:43)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="db" name="&#x22;before all&#x22; hook for &#x22;reads&#x22;" file="/app/t/a.js" time="0"><failure>down
Error: down
    at Context.&#x3C;anonymous&#x3E; (t/a.js:9:45)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="two" name="errors" file="/app/t/a.js" time="0"><failure>first
Error: first
    at Context.&#x3C;anonymous&#x3E; (t/a.js:10:99)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="two" name="&#x22;after each&#x22; hook for &#x22;errors&#x22;" file="/app/t/a.js" time="0"><failure>after
Error: after
    at Context.&#x3C;anonymous&#x3E; (t/a.js:10:49)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
</testsuite>
