# Copy to .github/workflows/, and set the repository variable MUTEST_GIT_URL to where mutest is hosted.
name: All mutants

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Install mutest
        env:
          SOURCE: ${{ vars.MUTEST_GIT_URL }}
        run: cargo install --locked --git "$SOURCE" mutest-runner
      - name: Judge one shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: cargo mutest --workspace --shard "$SHARD"
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: target/mutest/report.json

  merge:
    needs: shard
    # It also runs after a shard has failed, and then names the missing one.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Install mutest
        env:
          SOURCE: ${{ vars.MUTEST_GIT_URL }}
        run: cargo install --locked --git "$SOURCE" mutest-runner
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: target/shards
      - name: Join the shards
        run: cargo mutest merge target/shards/* --out target/mutest --format sarif --break 80
      # Leave this step out where the repository has no code scanning.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: target/mutest/report.sarif
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: mutest-report
          path: target/mutest/report.*
