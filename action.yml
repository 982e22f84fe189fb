name: mutest
description: Installs cargo-mutest, and fails a change that is untested or weakens a test

inputs:
  gate:
    description: With `false`, the action only installs the command, for later steps to run
    default: "true"
  since:
    description: The revision to compare with. By default it is the base of the pull request, the merge group or the push
    default: ""
  arguments:
    description: More flags for `cargo mutest gate`, separated by white space
    default: --workspace
  allow-exemptions:
    description: With `true`, new skips, acceptances and exclusions are listed and pass
    default: "false"
  working-directory:
    description: The folder of the Cargo workspace
    default: .
  report-name:
    description: The name of the artifact that holds the report. Each job of a matrix needs its own
    default: mutest-report

runs:
  using: composite
  steps:
    - id: tool
      name: Identify this version of mutest
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        sources=$(find Cargo.lock Cargo.toml mutest-core mutest-runner -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        {
          echo "key=mutest-command-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$sources"
          echo "url=$GITHUB_SERVER_URL/$REPOSITORY"
          echo "ref=$REF"
        } >>"$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/mutest-command/bin" >>"$GITHUB_PATH"

    - id: command
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.tool.outputs.key }}
        path: ${{ runner.temp }}/mutest-command/bin

    - name: Install mutest
      if: steps.command.outputs.cache-hit != 'true'
      shell: bash
      env:
        URL: ${{ steps.tool.outputs.url }}
        REF: ${{ steps.tool.outputs.ref }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        bash .github/scripts/install "$RUNNER_TEMP/mutest-command" "$URL" "$REF"

    # It is saved before any of the project's code runs, and also where the gate then fails.
    - uses: actions/cache/save@v5
      if: steps.command.outputs.cache-hit != 'true'
      with:
        key: ${{ steps.tool.outputs.key }}
        path: ${{ runner.temp }}/mutest-command/bin

    - id: project
      name: Identify the project's build
      if: inputs.gate == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since || (github.base_ref && format('origin/{0}', github.base_ref)) || github.event.merge_group.base_sha || github.event.before }}
        NAME: ${{ inputs.report-name }}
      run: |
        if [[ $SINCE =~ ^0*$ ]]; then
          echo "::error::This event has no base to compare with. Give the action the input 'since'."
          exit 1
        fi
        # Some versions of rustup do not install a pinned toolchain until they are told to.
        if command -v rustup >/dev/null; then rustup show active-toolchain || rustup toolchain install; fi
        target=$(cargo metadata --no-deps --format-version 1 | sed -n 's/.*"target_directory":"\([^"]*\)".*/\1/p' | sed 's|\\\\|/|g')
        family=$({ rustc -vV; echo "$NAME $target"; } | git hash-object --stdin)
        # Without the history there is no base, and the gate says so.
        base=$(git merge-base "$SINCE" HEAD || true)
        {
          echo "since=$SINCE"
          echo "target=$target"
          echo "family=mutest-build-$family-"
          echo "base=$base"
        } >>"$GITHUB_OUTPUT"

    # The compiled dependencies, and the verdicts of the base. The copies of the workspace stay out,
    # since they hold untracked files such as `.env`, and pull requests from forks can read caches.
    - id: build
      if: inputs.gate == 'true'
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.project.outputs.family }}${{ steps.project.outputs.base }}
        restore-keys: ${{ steps.project.outputs.family }}
        path: |
          ${{ steps.project.outputs.target }}/mutest/build/cargo
          ${{ steps.project.outputs.target }}/mutest-base/verdicts.json

    - id: gate
      name: Gate the change
      if: inputs.gate == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Through variables, a branch's name stays data.
      env:
        SINCE: ${{ steps.project.outputs.since }}
        ARGUMENTS: ${{ inputs.arguments }}
        ALLOWED: ${{ inputs.allow-exemptions == 'true' && '--allow-exemptions' || '' }}
      run: |
        set -o noglob
        # shellcheck disable=SC2086
        cargo mutest gate --since "$SINCE" --out "$RUNNER_TEMP/mutest-report" $ALLOWED $ARGUMENTS

    - uses: actions/cache/save@v5
      if: ${{ !cancelled() && steps.build.outcome == 'success' && steps.build.outputs.cache-hit != 'true' }}
      with:
        key: ${{ steps.build.outputs.cache-primary-key }}
        path: |
          ${{ steps.project.outputs.target }}/mutest/build/cargo
          ${{ steps.project.outputs.target }}/mutest-base/verdicts.json

    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && steps.gate.outcome != 'skipped' }}
      with:
        name: ${{ inputs.report-name }}
        path: ${{ runner.temp }}/mutest-report
        if-no-files-found: ignore
        overwrite: true
