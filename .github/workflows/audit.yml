name: audit

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  bundle:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - name: Install elan
        run: |
          curl -sSfL https://elan.lean-lang.org/elan-init.sh | sh -s -- -y --default-toolchain none
          echo "$HOME/.elan/bin" >> "$GITHUB_PATH"
      - name: Run the bundle
        run: cargo run --release --locked -- audit --bundle --install-lean
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: audit-reports
          path: target/audit-reports
      - name: Run the tests
        run: scripts/test
