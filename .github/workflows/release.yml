name: release

# A tag drafts a release with the binaries. A manual run only builds them.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 40
    strategy:
      matrix:
        # The container's glibc, 2.36, is the oldest that the Linux binaries support.
        include:
          - target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            container: rust:1.100-bookworm
          - target: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
            container: rust:1.100-bookworm
          - target: aarch64-apple-darwin
            runner: macos-26
          - target: x86_64-apple-darwin
            runner: macos-26-intel
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.100"
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/verum
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo build --release --locked --target "$TARGET"
      - name: Compare the version with the tag
        if: github.ref_type == 'tag'
        run: diff <("$BINARY" --version) <(echo "verum ${GITHUB_REF_NAME#v}")
      - name: Run the gates that need no Lean
        run: |
          "$BINARY" audit --differential-kernel
          "$BINARY" audit --differential-kernel-fuzz
      - name: Create the archive
        run: |
          mkdir "verum-$TARGET"
          cp "$BINARY" LICENSE README.md "verum-$TARGET"
          tar -czf "verum-$TARGET.tar.gz" "verum-$TARGET"
      - uses: actions/upload-artifact@v7
        with:
          name: verum-${{ matrix.target }}
          path: verum-${{ matrix.target }}.tar.gz
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum verum-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes verum-*.tar.gz SHA256SUMS
