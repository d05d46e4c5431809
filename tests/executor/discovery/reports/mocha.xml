<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.048" tests="3" failures="2">
  <testsuite name="Root Suite" timestamp="2026-12-26T08:33:19" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="cart" timestamp="2026-12-26T08:33:19" tests="3" file="/shop/cart.test.js" time="0.036" failures="2">
    <testcase name="cart adds" time="0.005" classname="adds">
      <failure message="no total" type="Error"><![CDATA[Error: no total
    at Context.<anonymous> (cart.test.js:2:28)
    at process.processImmediate (node:internal/timers:483:21)]]></failure>
    </testcase>
    <testcase name="cart removes" time="0.000" classname="removes">
      <failure message="no total" type="Error"><![CDATA[Error: no total
    at Context.<anonymous> (cart.test.js:3:31)
    at process.processImmediate (node:internal/timers:483:21)]]></failure>
    </testcase>
    <testcase name="cart is empty" time="0.000" classname="is empty">
    </testcase>
  </testsuite>
</testsuites>