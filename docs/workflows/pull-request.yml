# Copy to .github/workflows/, and set the repository variable MUTEST_GIT_URL to where mutest is hosted.
name: Mutants in the change

on: pull_request

permissions:
  contents: read

jobs:
  mutants:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # --since needs the history back to the merge base.
          fetch-depth: 0
          persist-credentials: false
      - name: Install mutest
        env:
          SOURCE: ${{ vars.MUTEST_GIT_URL }}
        run: cargo install --locked --git "$SOURCE" mutest-runner
      - name: Judge the changed code
        env:
          # Through a variable, a branch's name stays data.
          BASE: ${{ github.base_ref }}
        run: cargo mutest --workspace --since "origin/$BASE" --break 100
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: mutest-report
          path: target/mutest/report.*
