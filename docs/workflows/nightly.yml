# Copy to .github/workflows/, and replace OWNER/mutest with mutest's repository.
# With a release's tag in place of `main`, the command is downloaded and not built.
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
      - uses: OWNER/mutest@main
        with:
          gate: false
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
      # In a private repository, upload-sarif needs this too.
      actions: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/mutest@main
        with:
          gate: false
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: target/shards
      - name: Join the shards
        run: cargo mutest merge target/shards/* --out target/mutest --format sarif --break 80
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        # A private repository has code scanning only on some plans.
        continue-on-error: true
        with:
          sarif_file: target/mutest/report.sarif
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: mutest-report
          path: target/mutest/report.*
