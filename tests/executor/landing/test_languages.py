"""The guard reads tests, and the marks that skip them, in each language's usual styles."""

import re

import pytest

from executor.landing.guard.cases import cases_in
from executor.landing.guard.gate_kinds import runs_tests
from executor.landing.guard.languages import language_of

# In each file, the tests with `off` in their names are skipped.
FILES = {
    "src/test/java/CartTest.java": (
        """
class CartTest {
    @Test
    void adds() { check(1); }
    @Disabled("later")
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void off(int n) {
        check(n);
    }
    @Test public void oneLine() {}
    // @Test void commented() {}
    @Test void last() {}
    void helper() {}
}""",
        ["adds", "off", "oneLine", "last"],
    ),
    "app/src/jvmTest/kotlin/Cart.kt": (
        "@Ignore\nclass Cart {\n    @Test\n    fun `is off`() {}\n}\n",
        ["is off"],
    ),
    "Shop.Tests/Cart.cs": (
        """
public class Cart
{
    [Fact]
    public void Adds()
    {
        Assert.Single(items.Skip(1));
    }

    [Theory(Skip = "later")]
    [InlineData(1)]
    public async Task Is_off(int n)
    {
    }

    [Ignore("later")]
    [TestCase(1)]
    [TestCase(2)]
    public void Also_off(int n) { }
    [Test] public void Last() { }
}""",
        ["Adds", "Is_off", "Also_off", "Last"],
    ),
    "spec/cart_spec.rb": (
        """
RSpec.describe Cart do
  it "doesn't lose, skip: or drop" do
    pending = orders.pending
  end
  xit 'is off' do
  end
  it "is off too", skip: "later" do
  end
  context "when empty", :skip do
    it "is off with its group" do
    end
  end
  it { is_expected.to be_empty }
end""",
        ["doesn't lose, skip: or drop", "is off", "is off too", "is off with its group", ""],
    ),
    "test/cart_test.rb": (
        'class T\n  def test_off\n    skip "later"\n  end\n  test "adds" do\n  end\nend\n',
        ["test_off", "adds"],
    ),
    "tests/CartTest.php": (
        """<?php
class CartTest extends TestCase
{
    public function testAdds(): void
    {
        $this->assertCount(1, User::where('a@test.com')->skip(1));
    }

    /**
     * It is old.
     * @test
     */
    public function is_off()
    {
        $this->markTestSkipped();
    }

    #[Test]
    public function totals(): void {}
    /* public function testGone() {} */
}""",
        ["testAdds", "is_off", "totals"],
    ),
    "tests/Feature/Cart.php": (
        "<?php\nit('is off', function () {\n})->skip();\n\ntest('adds', function () {\n});\n",
        ["is off", "adds"],
    ),
    "test/cart_test.exs": (
        'defmodule T do\n  @tag :skip\n  test "off" do\n  end\n\n  test "adds" do\n  end\nend\n',
        ["off", "adds"],
    ),
    "test/all_test.exs": (
        'defmodule T do\n  @moduletag :skip\n  test "off" do\n  end\n  test "off too" do\n  end\n',
        ["off", "off too"],
    ),
    "tests/cart.cpp": (
        'TEST(Cart, Adds) {\n}\nTEST_F(Cart, DISABLED_off) {\n}\nTEST_CASE("totals") {\n}\n',
        ["Adds", "off", "totals"],
    ),
    "cart_test.ts": (
        'Deno.test("adds", () => {});\nDeno.test.ignore("off", () => {});\n'
        'Deno.test({\n  name: "totals",\n  fn() {},\n});\n',
        ["adds", "off", "totals"],
    ),
}


@pytest.mark.parametrize("path", FILES)
def test_tests_and_their_skips_are_read(path):
    text, names = FILES[path]

    read = [(case.name, case.skips > 0) for case in cases_in(path, text)]

    assert read == [(name, "off" in name) for name in names]


@pytest.mark.parametrize("path", ["src/main/java/Latest.java", "app/contest.rb", "src/latest.c"])
def test_code_is_not_taken_for_tests(path):
    assert language_of(path) is None


@pytest.mark.parametrize(
    ("path", "plain", "focused"),
    [
        ("a_spec.rb", "  it 'adds' do", "  fit 'adds' do"),
        ("a_spec.rb", "  it 'adds' do", "  it 'adds', :focus do"),
        ("tests/A.php", "$request->only();", "})->only();"),
        ("a_test.ts", "Deno.test('adds')", "Deno.test.only('adds')"),
    ],
)
def test_a_focus_is_seen(path, plain, focused):
    assert re.search(language_of(path).focus, focused)
    assert not re.search(language_of(path).focus, plain)


def test_builds_that_run_tests_are_told_from_those_that_do_not():
    testing = ["mvnw -B -q verify", "gradlew --no-daemon check", "bundle exec rake test", "ctest"]
    others = ["mvn -B spotless:check", "gradle assemble", "bundle exec rubocop", "cmake --build b"]

    assert [it for it in testing + others if runs_tests(it.split())] == testing
