# Copy to .github/workflows/, and replace OWNER/mutest with mutest's repository.
# With a release's tag in place of `main`, the command is downloaded and not built.
name: Mutants in the change

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  # Pull requests share only the caches that their base branch has saved.
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  mutants:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          # Annotations are shown on this commit, and the default is its merge with the base.
          ref: ${{ github.event.pull_request.head.sha }}
          # The gate needs the history back to the merge base.
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/mutest@main
        with:
          # A reviewer passes new skips, acceptances and exclusions by adding this label. Only the run
          # that it starts is passed: after a later push, remove the label and add it again.
          allow-exemptions: ${{ github.event_name == 'push' || (github.event.action == 'labeled' && github.event.label.name == 'allow-exemptions') }}
