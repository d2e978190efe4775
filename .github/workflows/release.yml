name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, container: "debian:12", tests: cpp python}
          - {runner: ubuntu-24.04-arm, container: "debian:12", tests: cpp python}
          - {runner: macos-15, tests: cpp}
          - {runner: macos-15-intel, tests: cpp}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    steps:
      - if: matrix.container
        run: apt-get update && apt-get install --yes --no-install-recommends git ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/micromamba/micromamba
      - run: echo "$RUNNER_TEMP/micromamba" >>"$GITHUB_PATH"
      - run: scripts/package
      - name: The tag names the version that was built
        run: test "$(build/bin/planlint --version)" = "planlint ${GITHUB_REF_NAME#v}"
      - run: scripts/test ${{ matrix.tests }}
      - name: The packages work without the libraries that they were built from
        run: rm -rf .env/libraries .env/arrow* && scripts/check-packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.runner }}
          path: dist/planlint*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          integrations/source-key >dist/SOURCE
          (cd dist && sha256sum planlint* >SHA256SUMS)
          awk -v version="${GITHUB_REF_NAME#v}" '/^## /{keep = $2 == version; next} keep' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" dist/* --notes-file notes.md
