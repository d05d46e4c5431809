<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="3" failures="2" errors="0" time="3.857">
  <testsuite name="cart" errors="0" failures="2" skipped="0" timestamp="2026-12-26T08:32:57" time="3.015" tests="3">
    <testcase classname="cart adds" name="cart adds" time="0.025">
      <failure>Error: no total
    at Object.&lt;anonymous&gt; (/shop/cart.test.js:2:28)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/shop/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="cart removes" name="cart removes" time="0.007">
      <failure>Error: no total
    at Object.&lt;anonymous&gt; (/shop/cart.test.js:3:31)
    at new Promise (&lt;anonymous&gt;)
    at runTest (/shop/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="cart is empty" name="cart is empty" time="0.012">
    </testcase>
  </testsuite>
</testsuites>