name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      seed:
        description: The campaign's seed. By default it is the run's id.
        required: false

permissions:
  contents: read

jobs:
  fuzz:
    name: ${{ matrix.campaign }}, shard ${{ matrix.shard }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        campaign: [core, full, lean]
        shard: [1, 2, 3, 4]
    env:
      SEED: ${{ inputs.seed || github.run_id }}
      SHARD: ${{ matrix.shard }}/4
      FRAGMENT: ${{ matrix.campaign == 'core' && 'core' || 'full' }}
    steps:
      - uses: actions/checkout@v7
      - name: Install elan
        if: matrix.campaign == 'lean'
        run: |
          curl -sSfL https://elan.lean-lang.org/elan-init.sh | sh -s -- -y --default-toolchain none
          echo "$HOME/.elan/bin" >> "$GITHUB_PATH"
      - name: Fuzz for half an hour
        run: >-
          cargo run --release --locked -- audit --differential-kernel-fuzz
          --seed "$SEED" --shard "$SHARD" --fragment "$FRAGMENT" --duration 1800
          ${{ matrix.campaign == 'lean' && '--kernel all --install-lean' || '' }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: fuzz-${{ matrix.campaign }}-${{ matrix.shard }}
          path: target/audit-reports

  modules:
    name: the reader of compiled modules agrees with Lean
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      VERUM_COMPARED_MODULE: Lean
    steps:
      - uses: actions/checkout@v7
      - name: Install elan
        run: |
          curl -sSfL https://elan.lean-lang.org/elan-init.sh | sh -s -- -y --default-toolchain "$(cat lean-toolchain)"
          echo "$HOME/.elan/bin" >> "$GITHUB_PATH"
      - run: cargo test --locked --test modules agrees_with_lean_on_its_library -- --nocapture

  releases:
    name: A and B accept Init of Lean ${{ matrix.release }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        release:
          - 4.26.0
          - 4.27.0
          - 4.28.1
          - 4.29.1
          - 4.30.0
          - 4.31.0
          - 4.32.2
          - 4.33.1
          - 4.34.1
          - 4.35.0
          - 4.36.0
          - 4.37.1
          - 4.38.0-rc2
    env:
      RELEASE: ${{ matrix.release }}
      TOOLCHAIN: leanprover/lean4:v${{ matrix.release }}
    steps:
      - uses: actions/checkout@v7
      - name: Install elan and the release
        run: |
          curl -sSfL https://elan.lean-lang.org/elan-init.sh | sh -s -- -y --default-toolchain none
          "$HOME/.elan/bin/elan" toolchain install "$TOOLCHAIN"
          echo "$HOME/.elan/bin" >> "$GITHUB_PATH"
      - run: cargo build --release --locked
      # The checkout is a Lake project, which would select the pinned release.
      - name: Check Init
        working-directory: ${{ runner.temp }}
        run: |
          LEAN_SYSROOT=$(elan run "$TOOLCHAIN" lean --print-prefix)
          export LEAN_SYSROOT
          "$GITHUB_WORKSPACE/target/release/verum" check-proof --lean-module Init \
            --kernel proof_checker --kernel proof_checker_nbe --format json >report.json
          jq --exit-status --arg prefix "${RELEASE%.*}." \
            '[.modules[].lean_version | startswith($prefix)] | unique == [true]' report.json
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: init-${{ matrix.release }}
          path: ${{ runner.temp }}/report.json

  instructions:
    name: the instruction counts on Init have not grown by 5%
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - name: Install valgrind and elan
        run: |
          sudo apt-get update -qq && sudo apt-get install -qq -y valgrind
          curl -sSfL https://elan.lean-lang.org/elan-init.sh | sh -s -- -y --default-toolchain "$(cat lean-toolchain)"
          echo "$HOME/.elan/bin" >> "$GITHUB_PATH"
      - run: cargo run --release --locked -- setup
      - run: cargo bench --locked --bench speed -- instructions

  mutation-testing:
    name: every injected kernel bug is detected
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: cargo bench --locked --bench kernel_bugs
