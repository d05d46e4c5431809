"""What a gate runs in place of `go test` and `cargo test`, with the standard library alone."""
