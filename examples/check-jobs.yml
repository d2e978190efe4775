# Copy this to .github/workflows/. It judges the `jobs` of planlint.yaml on each pull request.
name: planlint

on: pull_request

permissions:
  contents: read

jobs:
  judge:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install your cluster's Spark, and what your jobs import
        run: pip install "pyspark==3.5.*" pyyaml
      # For a jar, build it here. For dbt, run `pip install dbt-spark && dbt deps`.
      - uses: OWNER/planlint@TAG-OR-COMMIT
        with:
          command: run
