name: verum
description: Build a Lake project, and check its compiled modules with several independent kernels.

inputs:
  modules:
    description: >-
      The modules to check, with their transitive imports, separated by white space.
      By default, every module of the root package.
    default: ""
  targets:
    description: >-
      The targets of `lake build`, besides `modules`, separated by white space.
      If both are empty, the default targets are built.
    default: ""
  directory:
    description: The directory of the Lake project.
    default: .
  kernels:
    description: The columns to run, separated by white space. By default, the three in-process ones.
    default: ""
  allow-axioms:
    description: Axioms to permit by name, besides those of the default registry, separated by white space.
    default: ""
  arguments:
    description: Further arguments of `verum check-proof`, one on each line, without quoting.
    default: ""
  report-dir:
    description: Where to write check-proof.json, relative to the project's directory.
    default: .lake/verum

outputs:
  exit-status:
    description: 0 accepted, 1 rejected, 2 no verdict, 3 the kernels disagree.
    value: ${{ steps.check.outputs.exit-status }}

runs:
  using: composite
  steps:
    - name: Compute the cache keys
      id: keys
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        MODULES: ${{ inputs.modules }}
        KERNELS: ${{ inputs.kernels }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action" compute-keys

    - name: Restore verum
      id: binary
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/verum
        key: ${{ steps.keys.outputs.binary-key }}

    - name: Build verum
      if: steps.binary.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/verum"

    # The binary is saved before any code of the project runs.
    - name: Save verum
      if: steps.binary.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/verum
        key: ${{ steps.keys.outputs.binary-key }}

    - name: Build the project
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        MODULES: ${{ inputs.modules }}
        TARGETS: ${{ inputs.targets }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action" build-project

    # An entry is immutable, so each run saves a new one, and restores the latest.
    # `lean-*` is a toolchain that `verum setup` installed.
    - name: Restore the results
      id: results
      uses: actions/cache/restore@v6
      with:
        path: |
          ${{ steps.keys.outputs.cache-directory }}/*
          !${{ steps.keys.outputs.cache-directory }}/lean-*
        key: ${{ steps.keys.outputs.results-prefix }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.keys.outputs.results-prefix }}

    - name: Check the modules
      id: check
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        MODULES: ${{ inputs.modules }}
        KERNELS: ${{ inputs.kernels }}
        AXIOMS: ${{ inputs.allow-axioms }}
        ARGUMENTS: ${{ inputs.arguments }}
        REPORT_DIR: ${{ inputs.report-dir }}
        VERUM_CACHE_DIR: ${{ steps.keys.outputs.cache-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action" check-project

    # A run that rejects has results too.
    - name: Save the results
      if: ${{ !cancelled() && steps.results.outcome == 'success' }}
      uses: actions/cache/save@v6
      with:
        path: |
          ${{ steps.keys.outputs.cache-directory }}/*
          !${{ steps.keys.outputs.cache-directory }}/lean-*
        key: ${{ steps.results.outputs.cache-primary-key }}
