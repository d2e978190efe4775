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
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends git ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory '*'
      - run: scripts/package
      - name: The tag names the version that was built
        run: test "$(build/bin/planlint --version)" = "planlint ${GITHUB_REF_NAME#v}"
      - run: scripts/test cpp python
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
          (cd dist && sha256sum planlint* >SHA256SUMS)
          awk -v version="${GITHUB_REF_NAME#v}" '/^## /{keep = $2 == version; next} keep' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" dist/* --notes-file notes.md
