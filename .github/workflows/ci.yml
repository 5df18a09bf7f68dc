name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    container: gcc:16
    env:
      # Clang takes its C++ library from the image's GCC, and not from Debian's.
      CCC_OVERRIDE_OPTIONS: '# +--gcc-toolchain=/usr/local'
    timeout-minutes: 40
    steps:
      # The lint and the package tests need a real checkout.
      - run: |
          apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git pipx
          PIPX_BIN_DIR=/usr/local/bin pipx install 'cmake~=4.4.0'
          git config --system --add safe.directory '*'
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # It installs what it needs, PoCL included.
      - run: .ci/run
