name: Release

on:
  push:
    tags: ["v*"]
  # Builds and tries the archives, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The container's C library is the oldest that the archive runs on.
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-latest, container: "rust:1-bookworm", suffix: "" }
          - { target: aarch64-apple-darwin, os: macos-latest, container: "", suffix: "" }
          - { target: x86_64-pc-windows-msvc, os: windows-latest, container: "", suffix: .exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: stable
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - name: Build
        env:
          CARGO_PROFILE_RELEASE_STRIP: symbols
          # `cargo mutest init` writes these into the user's manifest.
          RELEASE_GIT_URL: ${{ github.server_url }}/${{ github.repository }}
          RELEASE_GIT_COMMIT: ${{ github.sha }}
        run: cargo build --release --locked -p mutest-runner
      - name: Pack
        env:
          BINARY: target/release/cargo-mutest${{ matrix.suffix }}
        run: bash .github/scripts/archive "$BINARY" "$TARGET" dist
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: ls "dist/mutest-runner-$GITHUB_REF_NAME-$TARGET.tar.gz"
      - name: Try the archive on the example
        run: |
          mkdir unpacked
          tar -xzf dist/*.tar.gz -C unpacked --strip-components 1
          PATH=$PWD/unpacked:$PATH
          cd examples/billing
          cargo mutest src/pricing.rs --break 50
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*.tar.gz

  publish:
    if: github.event_name == 'push'
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          CHANGELOG: ${{ github.server_url }}/${{ github.repository }}/blob/${{ github.ref_name }}/CHANGELOG.md
        run: |
          sha256sum -- *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See [the changelog]($CHANGELOG)." ./*.tar.gz SHA256SUMS
