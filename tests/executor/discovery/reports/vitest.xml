<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="3" failures="2" errors="0" time="0.064698035">
    <testsuite name="cart.test.js" timestamp="2026-12-26T08:33:13.376Z" tests="3" failures="2" errors="0" skipped="0" time="0.064698035">
        <testcase classname="cart.test.js" name="cart &gt; adds" time="0.028834179">
            <failure message="no total" type="Error">
Error: no total
 ❯ cart.test.js:2:28
            </failure>
        </testcase>
        <testcase classname="cart.test.js" name="cart &gt; removes" time="0.01052404">
            <failure message="no total" type="Error">
Error: no total
 ❯ cart.test.js:3:31
            </failure>
        </testcase>
        <testcase classname="cart.test.js" name="cart &gt; is empty" time="0.001008516">
        </testcase>
    </testsuite>
</testsuites>
