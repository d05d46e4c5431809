"""Work found by tools: SARIF and JUnit reports, grouped into issues."""
