name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2 # puts it on PATH; the tests install Gitea with it
        with:
          init-shell: none
      # As root, since the tests confine agents with bubblewrap and make network namespaces.
      - run: sudo env "PATH=$PATH" CI=true bash .ci/run
