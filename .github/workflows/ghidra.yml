# Runs the tests against an official Ghidra release. A live test that would skip fails here.
name: Ghidra

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  GHIDRA_VERSION: "12.2"
  REA_TEST_REQUIRE_GHIDRA: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"

      - name: Install the compilers and strace
        if: runner.os == 'Linux'
        run: sudo .ci/install-tools
      - name: Install clang and lld
        if: runner.os == 'macOS'
        run: |
          brew install llvm lld
          echo "$(brew --prefix llvm)/bin" >> "$GITHUB_PATH"

      - name: Install Ghidra
        working-directory: ${{ runner.temp }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download "Ghidra_${GHIDRA_VERSION}_build" --repo NationalSecurityAgency/ghidra \
            --pattern "ghidra_${GHIDRA_VERSION}_PUBLIC_*.zip" --output ghidra.zip
          unzip -q ghidra.zip -d unpacked
          mv unpacked/ghidra_* ghidra
          echo "GHIDRA_INSTALL_DIR=$RUNNER_TEMP/ghidra" >> "$GITHUB_ENV"
      - name: Add Homebrew's native programs, since a release has none for macOS
        if: runner.os == 'macOS'
        run: |
          brew install ghidra
          cd "$(brew --prefix ghidra)/libexec"
          if ! grep -qx "application.version=$GHIDRA_VERSION" Ghidra/application.properties; then
            echo "::error::Homebrew's Ghidra is not $GHIDRA_VERSION, so its decompiler does not fit."
            exit 1
          fi
          find . -type f -path '*/os/mac_*' | tar -cf - -T - | tar -xf - -C "$GHIDRA_INSTALL_DIR"

      - run: go run ./cmd/rea doctor --provider ghidra
      - run: go test -timeout 100m ./...
