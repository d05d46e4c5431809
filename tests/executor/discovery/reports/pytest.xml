<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="1" skipped="1" tests="4" time="0.145" timestamp="2026-12-25T14:22:01.938910+00:00"><testcase classname="" name="test_broken" time="0.000"><error message="collection failure">ImportError while importing test module '/shop/test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
test_broken.py:1: in &lt;module&gt;
    import nowhere
E   ModuleNotFoundError: No module named 'nowhere'</error></testcase><testcase classname="test_cart" name="test_ok" time="0.000" /><testcase classname="test_cart" name="test_total" time="0.001"><failure message="assert (1 + 1) == 3">E   assert (1 + 1) == 3</failure></testcase><testcase classname="test_cart" name="test_later" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/shop/test_cart.py:4: unconditional skip</skipped></testcase></testsuite></testsuites>