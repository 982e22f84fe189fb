# Copy to .github/workflows/, and set the repository variable MUTEST_GIT_URL to where mutest is hosted.
name: Mutants in the change

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

jobs:
  mutants:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          # --since needs the history back to the merge base.
          fetch-depth: 0
          persist-credentials: false
      - name: Install mutest
        env:
          SOURCE: ${{ vars.MUTEST_GIT_URL }}
        run: cargo install --locked --git "$SOURCE" mutest-runner
      - name: Gate the change
        env:
          # Through a variable, a branch's name stays data.
          BASE: ${{ github.base_ref }}
          # A reviewer passes new skips, acceptances and exclusions by adding this label.
          ALLOWED: ${{ contains(github.event.pull_request.labels.*.name, 'allow-exemptions') && 'yes' || '' }}
        run: cargo mutest gate --workspace --since "origin/$BASE" ${ALLOWED:+--allow-exemptions}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: mutest-report
          path: target/mutest/report.*
